environment      = "prod"
vpc_endpoint_id  = "vpce-1a2b3c4d"
cdn_identity_arn = "arn:aws:iam::cloudfront:user/CloudFront Origin Access Identity EXAMPLE1"
# tester_role_arn = "arn:aws:iam::111122223333:role/beta-tester"

open_partner_feeds = false
self_hosted_status = false
keep_old_builds    = true
