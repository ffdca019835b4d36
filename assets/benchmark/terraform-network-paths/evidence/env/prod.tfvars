environment = "prod"
vpc_id      = "vpc-1a2b3c4d"
subnet_ids  = ["subnet-1a2b3c4d", "subnet-2b3c4d5e"]
image_id    = "ami-0123456789abcdef0"

on_call_cidrs = ["192.0.2.64/27"]
# ftps_cidrs = ["203.0.113.128/28"]
debug_ports  = [22, 9229]
runner_shell = false
