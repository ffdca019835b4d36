environment = "dev"
vpc_id      = "vpc-5e6f7a8b"
subnet_ids  = ["subnet-5e6f7a8b", "subnet-6f7a8b9c"]
image_id    = "ami-0123456789abcdef0"

ftps_cidrs  = ["203.0.113.128/28"]
debug_cidrs = ["198.51.100.0/24"]
break_glass = true
