variable "subnet_group" {
  description = "Subnets of the databases"
  type        = string
  default     = "prod-data"
}

variable "default_backup_days" {
  description = "Retention for teams that have not chosen one"
  type        = number
  default     = 3
}

variable "fraud_backup_days" {
  description = "Retention of the fraud database"
  type        = number
  default     = 30
}

variable "reviews_tier" {
  description = "Tier of the review database"
  type        = string
  default     = "standard"
}

locals {
  short_retention = min(var.default_backup_days, 5)

  keys = {
    general  = "arn:aws:kms:eu-west-1:111122223333:key/11111111-aaaa-4aaa-8aaa-111111111111"
    finance  = "arn:aws:kms:eu-west-1:111122223333:key/22222222-bbbb-4bbb-8bbb-222222222222"
    payments = "arn:aws:kms:eu-west-1:111122223333:key/22222222-bbbb-4bbb-8bbb-222222222222"
  }
}
