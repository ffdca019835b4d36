resource "aws_kms_key" "storage" {
  description         = "Buckets that hold customer data"
  enable_key_rotation = true
}

# Server access logs of the other buckets.
resource "aws_s3_bucket" "access_logs" {
  bucket = "${local.prefix}-access-logs"

  tags = {
    Owner = "platform"
  }
}

resource "aws_s3_bucket_public_access_block" "access_logs" {
  bucket = aws_s3_bucket.access_logs.id

  block_public_acls       = true
  ignore_public_acls      = true
  block_public_policy     = true
  restrict_public_buckets = true
}

resource "aws_s3_bucket_policy" "access_logs" {
  bucket = aws_s3_bucket.access_logs.id

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Sid       = "LogDelivery"
      Effect    = "Allow"
      Principal = { Service = "logging.s3.amazonaws.com" }
      Action    = "s3:PutObject"
      Resource  = "${aws_s3_bucket.access_logs.arn}/*"
    }]
  })
}

resource "aws_s3_bucket_lifecycle_configuration" "access_logs" {
  bucket = aws_s3_bucket.access_logs.id

  rule {
    id     = "expire"
    status = "Enabled"

    filter {}

    expiration {
      days = 400
    }
  }
}

# Scripts, styles and fonts of the shop.
resource "aws_s3_bucket" "web_assets" {
  bucket = "${local.prefix}-web-assets"

  tags = {
    Owner = "storefront"
  }
}

resource "aws_s3_bucket_public_access_block" "web_assets" {
  bucket = aws_s3_bucket.web_assets.id

  block_public_acls       = true
  ignore_public_acls      = true
  block_public_policy     = local.behind_cdn
  restrict_public_buckets = local.behind_cdn
}

resource "aws_s3_bucket_versioning" "web_assets" {
  bucket = aws_s3_bucket.web_assets.id

  versioning_configuration {
    status = "Enabled"
  }
}

resource "aws_s3_bucket_policy" "web_assets" {
  bucket = aws_s3_bucket.web_assets.id

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Sid       = "Read"
      Effect    = "Allow"
      Principal = local.asset_reader
      Action    = "s3:GetObject"
      Resource  = "${aws_s3_bucket.web_assets.arn}/*"
    }]
  })
}

# Photographs, in every size that the shop shows.
resource "aws_s3_bucket" "product_images" {
  bucket = "${local.prefix}-product-images"

  tags = {
    Owner = "catalog"
  }
}

resource "aws_s3_bucket_public_access_block" "product_images" {
  bucket = aws_s3_bucket.product_images.id

  block_public_acls       = true
  ignore_public_acls      = true
  block_public_policy     = false
  restrict_public_buckets = false
}

resource "aws_s3_bucket_versioning" "product_images" {
  bucket = aws_s3_bucket.product_images.id

  versioning_configuration {
    status = "Enabled"
  }
}

resource "aws_s3_bucket_policy" "product_images" {
  bucket = aws_s3_bucket.product_images.id

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Sid       = "ReadImages"
      Effect    = "Allow"
      Principal = "*"
      Action    = "s3:GetObject"
      Resource  = "${aws_s3_bucket.product_images.arn}/*"
    }]
  })
}

resource "aws_s3_bucket_lifecycle_configuration" "product_images" {
  bucket = aws_s3_bucket.product_images.id

  rule {
    id     = "cool-down"
    status = "Enabled"

    filter {}

    transition {
      days          = 90
      storage_class = "INTELLIGENT_TIERING"
    }
  }
}

# Issued invoices. Finance keeps them for ten years.
resource "aws_s3_bucket" "invoices" {
  bucket = "${local.prefix}-invoices"

  tags = {
    Owner = "billing"
  }
}

resource "aws_s3_bucket_public_access_block" "invoices" {
  bucket = aws_s3_bucket.invoices.id

  block_public_acls       = true
  ignore_public_acls      = true
  block_public_policy     = true
  restrict_public_buckets = true
}

resource "aws_s3_bucket_versioning" "invoices" {
  bucket = aws_s3_bucket.invoices.id

  versioning_configuration {
    status = "Enabled"
  }
}

resource "aws_s3_bucket_server_side_encryption_configuration" "invoices" {
  bucket = aws_s3_bucket.invoices.id

  rule {
    bucket_key_enabled = true

    apply_server_side_encryption_by_default {
      sse_algorithm     = "aws:kms"
      kms_master_key_id = aws_kms_key.storage.arn
    }
  }
}

resource "aws_s3_bucket_policy" "invoices" {
  bucket = aws_s3_bucket.invoices.id

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Sid       = "OnlyTls"
      Effect    = "Deny"
      Principal = "*"
      Action    = "s3:*"
      Resource  = "${aws_s3_bucket.invoices.arn}/*"
      Condition = { Bool = { "aws:SecureTransport" = "false" } }
    }]
  })
}

# Price feeds that comparison sites fetch every night.
resource "aws_s3_bucket" "partner_feeds" {
  bucket        = "${local.prefix}-partner-feeds"
  force_destroy = var.disposable

  tags = {
    Owner = "growth"
  }
}

resource "aws_s3_bucket_public_access_block" "partner_feeds" {
  bucket = aws_s3_bucket.partner_feeds.id

  block_public_acls       = true
  ignore_public_acls      = true
  block_public_policy     = !var.open_partner_feeds
  restrict_public_buckets = !var.open_partner_feeds
}

resource "aws_s3_bucket_versioning" "partner_feeds" {
  bucket = aws_s3_bucket.partner_feeds.id

  versioning_configuration {
    status = local.versioning
  }
}

resource "aws_s3_bucket_policy" "partner_feeds" {
  count  = var.open_partner_feeds ? 1 : 0
  bucket = aws_s3_bucket.partner_feeds.id

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Sid       = "FetchFeeds"
      Effect    = "Allow"
      Principal = "*"
      Action    = "s3:GetObject"
      Resource  = "${aws_s3_bucket.partner_feeds.arn}/*"
    }]
  })
}

# Layer and module cache of the CI runners.
resource "aws_s3_bucket" "build_cache" {
  bucket        = "${local.prefix}-build-cache"
  force_destroy = true

  tags = {
    Owner = "platform"
  }
}

resource "aws_s3_bucket_public_access_block" "build_cache" {
  bucket = aws_s3_bucket.build_cache.id

  block_public_acls       = true
  ignore_public_acls      = true
  block_public_policy     = false
  restrict_public_buckets = false
}

resource "aws_s3_bucket_versioning" "build_cache" {
  bucket = aws_s3_bucket.build_cache.id

  versioning_configuration {
    status = "Suspended"
  }
}

resource "aws_s3_bucket_policy" "build_cache" {
  bucket = aws_s3_bucket.build_cache.id

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Sid       = "FromRunners"
      Effect    = "Allow"
      Principal = "*"
      Action    = ["s3:GetObject", "s3:PutObject"]
      Resource  = "${aws_s3_bucket.build_cache.arn}/*"
      Condition = { StringEquals = { "aws:SourceVpce" = var.vpc_endpoint_id } }
    }]
  })
}

resource "aws_s3_bucket_lifecycle_configuration" "build_cache" {
  bucket = aws_s3_bucket.build_cache.id

  rule {
    id     = "expire"
    status = "Enabled"

    filter {}

    expiration {
      days = 14
    }
  }
}

# The status page, which has to work when the CDN does not.
resource "aws_s3_bucket" "status_page" {
  bucket = "${local.prefix}-status-page"

  tags = {
    Owner = "sre"
  }
}

resource "aws_s3_bucket_public_access_block" "status_page" {
  bucket = aws_s3_bucket.status_page.id

  block_public_acls       = true
  ignore_public_acls      = true
  block_public_policy     = false
  restrict_public_buckets = false
}

resource "aws_s3_bucket_versioning" "status_page" {
  bucket = aws_s3_bucket.status_page.id

  versioning_configuration {
    status = "Enabled"
  }
}

resource "aws_s3_bucket_website_configuration" "status_page" {
  bucket = aws_s3_bucket.status_page.id

  index_document {
    suffix = "index.html"
  }
}

resource "aws_s3_bucket_policy" "status_page" {
  count  = var.self_hosted_status ? 1 : 0
  bucket = aws_s3_bucket.status_page.id

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Sid       = "Website"
      Effect    = "Allow"
      Principal = "*"
      Action    = "s3:GetObject"
      Resource  = "${aws_s3_bucket.status_page.arn}/*"
    }]
  })
}

# Attachments of support tickets.
resource "aws_s3_bucket" "support_uploads" {
  bucket        = "${local.prefix}-support-uploads"
  force_destroy = local.purge_uploads

  tags = {
    Owner = "support"
  }
}

resource "aws_s3_bucket_public_access_block" "support_uploads" {
  bucket = aws_s3_bucket.support_uploads.id

  block_public_acls       = true
  ignore_public_acls      = true
  block_public_policy     = var.strict_uploads
  restrict_public_buckets = var.strict_uploads
}

resource "aws_s3_bucket_versioning" "support_uploads" {
  bucket = aws_s3_bucket.support_uploads.id

  versioning_configuration {
    status = local.versioning
  }
}

resource "aws_s3_bucket_cors_configuration" "support_uploads" {
  bucket = aws_s3_bucket.support_uploads.id

  cors_rule {
    allowed_methods = ["GET", "PUT"]
    allowed_origins = ["https://help.example.com"]
    max_age_seconds = 600
  }
}

resource "aws_s3_bucket_policy" "support_uploads" {
  bucket = aws_s3_bucket.support_uploads.id

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Sid       = "HelpdeskOnly"
      Effect    = "Allow"
      Principal = { AWS = "*" }
      Action    = ["s3:GetObject", "s3:GetObjectVersion"]
      Resource  = "${aws_s3_bucket.support_uploads.arn}/*"
      Condition = { Bool = { "aws:SecureTransport" = "true" } }
    }]
  })
}

# Logos and fact sheets for journalists.
resource "aws_s3_bucket" "press_kit" {
  bucket = "${local.prefix}-press-kit"

  tags = {
    Owner = "growth"
  }
}

resource "aws_s3_bucket_public_access_block" "press_kit" {
  bucket = aws_s3_bucket.press_kit.id

  block_public_acls       = true
  ignore_public_acls      = true
  block_public_policy     = false
  restrict_public_buckets = false
}

resource "aws_s3_bucket_versioning" "press_kit" {
  bucket = aws_s3_bucket.press_kit.id

  versioning_configuration {
    status = "Enabled"
  }
}

/*
resource "aws_s3_bucket_policy" "press_kit" {
  bucket = aws_s3_bucket.press_kit.id

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Sid       = "Download"
      Effect    = "Allow"
      Principal = "*"
      Action    = "s3:GetObject"
      Resource  = "${aws_s3_bucket.press_kit.arn}/*"
    }]
  })
}
*/

# Nightly snapshots of the order database, as Parquet.
resource "aws_s3_bucket" "db_exports" {
  bucket        = "${local.prefix}-db-exports"
  force_destroy = true

  tags = {
    Owner = "data"
  }
}

resource "aws_s3_bucket_public_access_block" "db_exports" {
  bucket = aws_s3_bucket.db_exports.id

  block_public_acls       = true
  ignore_public_acls      = true
  block_public_policy     = true
  restrict_public_buckets = true
}

# resource "aws_s3_bucket_versioning" "db_exports" {
#   bucket = aws_s3_bucket.db_exports.id
#
#   versioning_configuration {
#     status = "Enabled"
#   }
# }

resource "aws_s3_bucket_server_side_encryption_configuration" "db_exports" {
  bucket = aws_s3_bucket.db_exports.id

  rule {
    bucket_key_enabled = true

    apply_server_side_encryption_by_default {
      sse_algorithm     = "aws:kms"
      kms_master_key_id = aws_kms_key.storage.arn
    }
  }
}

resource "aws_s3_bucket_policy" "db_exports" {
  bucket = aws_s3_bucket.db_exports.id

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Sid       = "Warehouse"
      Effect    = "Allow"
      Principal = { AWS = "arn:aws:iam::444455556666:role/warehouse-loader" }
      Action    = "s3:GetObject"
      Resource  = "${aws_s3_bucket.db_exports.arn}/*"
    }]
  })
}

resource "aws_s3_bucket_lifecycle_configuration" "db_exports" {
  bucket = aws_s3_bucket.db_exports.id

  rule {
    id     = "archive"
    status = "Enabled"

    filter {}

    transition {
      days          = 30
      storage_class = "GLACIER_IR"
    }
  }
}

# Signed packages for the beta channel.
resource "aws_s3_bucket" "mobile_builds" {
  bucket        = "${local.prefix}-mobile-builds"
  force_destroy = var.disposable

  tags = {
    Owner = "mobile"
  }
}

resource "aws_s3_bucket_public_access_block" "mobile_builds" {
  bucket = aws_s3_bucket.mobile_builds.id

  block_public_acls       = true
  ignore_public_acls      = true
  block_public_policy     = false
  restrict_public_buckets = false
}

resource "aws_s3_bucket_versioning" "mobile_builds" {
  bucket = aws_s3_bucket.mobile_builds.id

  versioning_configuration {
    status = var.keep_old_builds ? "Enabled" : "Suspended"
  }
}

resource "aws_s3_bucket_policy" "mobile_builds" {
  bucket = aws_s3_bucket.mobile_builds.id

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Sid       = "Testers"
      Effect    = "Allow"
      Principal = local.build_reader
      Action    = "s3:GetObject"
      Resource  = "${aws_s3_bucket.mobile_builds.arn}/*"
    }]
  })
}

# Labels for the carriers, as PDF.
resource "aws_s3_bucket" "shipping_labels" {
  bucket = "${local.prefix}-shipping-labels"

  tags = {
    Owner = "delivery"
  }
}

resource "aws_s3_bucket_public_access_block" "shipping_labels" {
  bucket = aws_s3_bucket.shipping_labels.id

  block_public_acls       = true
  ignore_public_acls      = true
  block_public_policy     = true
  restrict_public_buckets = true
}

resource "aws_s3_bucket_versioning" "shipping_labels" {
  bucket = aws_s3_bucket.invoices.id

  versioning_configuration {
    status = "Enabled"
  }
}

resource "aws_s3_bucket_server_side_encryption_configuration" "shipping_labels" {
  bucket = aws_s3_bucket.shipping_labels.id

  rule {
    bucket_key_enabled = true

    apply_server_side_encryption_by_default {
      sse_algorithm     = "aws:kms"
      kms_master_key_id = aws_kms_key.storage.arn
    }
  }
}

resource "aws_s3_bucket_lifecycle_configuration" "shipping_labels" {
  bucket = aws_s3_bucket.shipping_labels.id

  rule {
    id     = "expire"
    status = "Enabled"

    filter {}

    expiration {
      days = 60
    }
  }
}

# CloudTrail and configuration history.
resource "aws_s3_bucket" "audit_trail" {
  bucket              = "${local.prefix}-audit-trail"
  object_lock_enabled = true

  tags = {
    Owner = "security"
  }
}

resource "aws_s3_bucket_public_access_block" "audit_trail" {
  bucket = aws_s3_bucket.audit_trail.id

  block_public_acls       = true
  ignore_public_acls      = true
  block_public_policy     = true
  restrict_public_buckets = true
}

resource "aws_s3_bucket_versioning" "audit_trail" {
  bucket = aws_s3_bucket.audit_trail.id

  versioning_configuration {
    status = "Enabled"
  }
}

resource "aws_s3_bucket_server_side_encryption_configuration" "audit_trail" {
  bucket = aws_s3_bucket.audit_trail.id

  rule {
    bucket_key_enabled = true

    apply_server_side_encryption_by_default {
      sse_algorithm     = "aws:kms"
      kms_master_key_id = aws_kms_key.storage.arn
    }
  }
}
