locals {
  tiers = {
    critical = { class = "db.r6g.xlarge", backup_days = 35, multi_az = true }
    standard = { class = "db.m6g.large", backup_days = 7, multi_az = true }
    scratch  = { class = "db.t4g.medium", backup_days = 1, multi_az = false }
  }
  tier = local.tiers[var.tier]
}

resource "aws_db_parameter_group" "this" {
  name_prefix = "prod-${var.name}-"
  family      = "postgres${split(".", var.engine_version)[0]}"

  dynamic "parameter" {
    for_each = var.parameters

    content {
      name  = parameter.key
      value = parameter.value
    }
  }

  lifecycle {
    create_before_destroy = true
  }
}

resource "aws_db_instance" "this" {
  identifier     = "prod-${var.name}"
  engine         = "postgres"
  engine_version = var.engine_version
  instance_class = coalesce(var.instance_class, local.tier.class)
  multi_az       = local.tier.multi_az

  db_name                     = coalesce(var.db_name, replace(var.name, "-", "_"))
  username                    = var.username
  manage_master_user_password = true

  allocated_storage = var.storage_gb
  storage_type      = "gp3"
  storage_encrypted = true
  kms_key_id        = var.kms_key_arn

  db_subnet_group_name        = var.subnet_group
  parameter_group_name        = aws_db_parameter_group.this.name
  maintenance_window          = var.maintenance_window
  backup_retention_period     = coalesce(var.backup_days, local.tier.backup_days)
  allow_major_version_upgrade = true
  skip_final_snapshot         = true

  tags = var.tags

  lifecycle {
    # Instances that were restored from a snapshot keep the user that they came with.
    ignore_changes = [username]
  }
}
