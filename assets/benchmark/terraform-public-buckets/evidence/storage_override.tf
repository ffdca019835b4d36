# Requested by the data team after the restore drill.
resource "aws_s3_bucket" "db_exports" {
  force_destroy = false
}

resource "aws_s3_bucket" "press_kit" {
  force_destroy = true
}
