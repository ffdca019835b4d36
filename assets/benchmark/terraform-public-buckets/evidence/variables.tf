variable "environment" {
  description = "Name of the environment"
  type        = string
}

variable "vpc_endpoint_id" {
  description = "S3 gateway endpoint of the CI network"
  type        = string
}

variable "cdn_identity_arn" {
  description = "Origin identity of the CDN, if there is one"
  type        = string
  default     = null
}

variable "tester_role_arn" {
  description = "Role that beta testers assume"
  type        = string
  default     = null
}

variable "disposable" {
  description = "Whether the environment is torn down regularly"
  type        = bool
  default     = false
}

variable "open_partner_feeds" {
  description = "Serve the feeds without signed links"
  type        = bool
  default     = false
}

variable "self_hosted_status" {
  description = "Serve the status page from S3"
  type        = bool
  default     = true
}

variable "strict_uploads" {
  description = "Block public policies on the upload bucket"
  type        = bool
  default     = true
}

variable "keep_old_builds" {
  description = "Keep overwritten mobile builds"
  type        = bool
  default     = true
}

variable "upload_retention_days" {
  description = "How long ticket attachments are needed"
  type        = number
  default     = 30
}

locals {
  prefix        = "example-shop-${var.environment}"
  behind_cdn    = var.cdn_identity_arn != null
  asset_reader  = { AWS = coalesce(var.cdn_identity_arn, "*") }
  build_reader  = { AWS = coalesce(var.tester_role_arn, "*") }
  versioning    = var.disposable ? "Suspended" : "Enabled"
  purge_uploads = var.disposable || var.upload_retention_days < 90
}
