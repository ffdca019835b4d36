environment     = "staging"
vpc_endpoint_id = "vpce-5e6f7a8b"
tester_role_arn = "arn:aws:iam::123456789012:role/beta-tester"

disposable     = true
strict_uploads = true
