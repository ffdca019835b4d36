# Customers, addresses and consent.
module "accounts" {
  source = "./modules/postgres"

  name        = "accounts"
  tier        = "critical"
  kms_key_arn = local.keys.general
  storage_gb  = 200

  subnet_group       = var.subnet_group
  maintenance_window = "wed:03:00-wed:03:45"

  parameters = {
    random_page_cost                    = "1.1"
    idle_in_transaction_session_timeout = "120000"
    log_lock_waits                      = "1"
    log_min_duration_statement          = "1000"
  }

  tags = {
    Owner      = "identity"
    CostCentre = "cc-873"
  }
}

# Open baskets. Rows expire after 30 days.
module "basket" {
  source = "./modules/postgres"

  name           = "basket"
  tier           = "standard"
  kms_key_arn    = local.keys.general
  instance_class = "db.m6g.xlarge"

  subnet_group       = var.subnet_group
  maintenance_window = "wed:03:00-wed:03:45"

  parameters = {
    random_page_cost                    = "1.1"
    log_lock_waits                      = "1"
    idle_in_transaction_session_timeout = "60000"
    autovacuum_naptime                  = "30"
    work_mem                            = "8192"
  }

  tags = {
    Owner      = "storefront"
    CostCentre = "cc-150"
  }
}

# Invoices and credit notes.
module "billing" {
  source = "./modules/postgres"

  name        = "billing"
  tier        = "critical"
  kms_key_arn = local.keys.finance
  storage_gb  = 400

  subnet_group       = var.subnet_group
  maintenance_window = "tue:03:00-tue:03:45"

  parameters = {
    work_mem                   = "16384"
    log_min_duration_statement = "500"
  }

  tags = {
    Owner      = "billing"
    CostCentre = "cc-301"
  }
}

# Products and categories.
module "catalog" {
  source = "./modules/postgres"

  name        = "catalog"
  tier        = "standard"
  kms_key_arn = local.keys.general
  backup_days = 14

  subnet_group       = var.subnet_group
  maintenance_window = "sun:04:00-sun:04:45"

  parameters = {
    autovacuum_naptime                  = "15"
    random_page_cost                    = "1.1"
    idle_in_transaction_session_timeout = "60000"
    statement_timeout                   = "30000"
    log_lock_waits                      = "1"
  }

  tags = {
    Owner      = "catalog"
    CostCentre = "cc-818"
  }
}

moved {
  from = module.products
  to   = module.catalog
}

# Campaign codes, rebuilt from the campaign tool.
module "coupons" {
  source = "./modules/postgres"

  name        = "coupons"
  tier        = "scratch"
  kms_key_arn = local.keys.general
  db_name     = "promotions"

  subnet_group       = var.subnet_group
  maintenance_window = "thu:04:00-thu:04:45"

  parameters = {
    idle_in_transaction_session_timeout = "120000"
    random_page_cost                    = "1.1"
    log_lock_waits                      = "1"
    work_mem                            = "8192"
  }

  tags = {
    Owner      = "growth"
    CostCentre = "cc-512"
  }
}

# Parcels and carrier events.
module "delivery" {
  source = "./modules/postgres"

  name           = "delivery"
  tier           = "standard"
  kms_key_arn    = local.keys.general
  storage_gb     = 300
  engine_version = "16.4"

  subnet_group       = var.subnet_group
  maintenance_window = "thu:03:00-thu:03:45"

  parameters = {
    random_page_cost           = "1.1"
    log_lock_waits             = "1"
    autovacuum_naptime         = "30"
    log_min_duration_statement = "250"
  }

  tags = {
    Owner      = "delivery"
    CostCentre = "cc-290"
  }
}

# Signals and case notes.
module "fraud" {
  source = "./modules/postgres"

  name        = "fraud"
  tier        = "critical"
  kms_key_arn = local.keys.finance
  backup_days = var.fraud_backup_days

  subnet_group       = var.subnet_group
  maintenance_window = "tue:04:00-tue:04:45"

  parameters = {
    log_min_duration_statement          = "250"
    work_mem                            = "16384"
    log_lock_waits                      = "1"
    idle_in_transaction_session_timeout = "120000"
    random_page_cost                    = "1.1"
  }

  tags = {
    Owner      = "risk"
    CostCentre = "cc-810"
  }
}

# Balances of gift cards.
module "gift_cards" {
  source = "./modules/postgres"

  name        = "gift-cards"
  tier        = "critical"
  kms_key_arn = local.keys.payments

  subnet_group       = var.subnet_group
  maintenance_window = "tue:03:00-tue:03:45"

  parameters = {
    autovacuum_naptime                  = "15"
    random_page_cost                    = "1.1"
    work_mem                            = "16384"
    log_lock_waits                      = "1"
    idle_in_transaction_session_timeout = "60000"
  }

  tags = {
    Owner      = "billing"
    CostCentre = "cc-301"
  }
}

# Stock by site and bin.
module "inventory" {
  source = "./modules/postgres"

  name        = "inventory"
  tier        = "standard"
  kms_key_arn = local.keys.general
  storage_gb  = 150

  subnet_group       = var.subnet_group
  maintenance_window = "tue:03:00-tue:03:45"

  parameters = {
    idle_in_transaction_session_timeout = "120000"
    work_mem                            = "8192"
    random_page_cost                    = "1.1"
  }

  tags = {
    Owner      = "warehouse"
    CostCentre = "cc-185"
  }
}

# moved {
#   from = module.stock
#   to   = module.inventory
# }

# Points and tiers.
module "loyalty" {
  source = "./modules/postgres"

  name        = "loyalty"
  tier        = "standard"
  kms_key_arn = local.keys.general
  backup_days = local.short_retention

  subnet_group       = var.subnet_group
  maintenance_window = "thu:04:00-thu:04:45"

  parameters = {
    statement_timeout                   = "60000"
    idle_in_transaction_session_timeout = "120000"
    autovacuum_naptime                  = "15"
    random_page_cost                    = "1.1"
  }

  tags = {
    Owner      = "growth"
    CostCentre = "cc-512"
  }
}

# Outbox of mail and push messages.
module "notifications" {
  source = "./modules/postgres"

  name        = "notifications"
  tier        = "scratch"
  kms_key_arn = local.keys.general
  backup_days = 7

  subnet_group       = var.subnet_group
  maintenance_window = "sun:03:00-sun:03:45"

  parameters = {
    idle_in_transaction_session_timeout = "120000"
    work_mem                            = "8192"
    random_page_cost                    = "1.1"
    autovacuum_naptime                  = "30"
  }

  tags = {
    Owner      = "messaging"
    CostCentre = "cc-129"
  }
}

# The system of record for orders.
module "orders" {
  source = "./modules/postgres"

  name           = "orders"
  tier           = "critical"
  kms_key_arn    = local.keys.general
  storage_gb     = 900
  instance_class = "db.r6g.4xlarge"

  subnet_group       = var.subnet_group
  maintenance_window = "tue:04:00-tue:04:45"

  parameters = {
    log_min_duration_statement = "500"
    autovacuum_naptime         = "30"
    work_mem                   = "16384"
  }

  tags = {
    Owner      = "orders"
    CostCentre = "cc-549"
  }
}

# Price lists and their history.
module "pricing" {
  source = "./modules/postgres"

  name        = "pricing"
  tier        = "standard"
  kms_key_arn = local.keys.general
  username    = "pricing_owner"

  subnet_group       = var.subnet_group
  maintenance_window = "thu:04:00-thu:04:45"

  parameters = {
    random_page_cost           = "1.1"
    log_min_duration_statement = "500"
  }

  tags = {
    Owner      = "catalog"
    CostCentre = "cc-818"
  }
}

/*
# Invitations. Paused with the campaign.
module "referrals" {
  source = "./modules/postgres"

  name        = "referrals"
  tier        = "scratch"
  kms_key_arn = local.keys.general

  subnet_group       = var.subnet_group
  maintenance_window = "wed:04:00-wed:04:45"

  parameters = {
    log_lock_waits             = "1"
    autovacuum_naptime         = "30"
    log_min_duration_statement = "500"
    work_mem                   = "16384"
  }

  tags = {
    Owner      = "growth"
    CostCentre = "cc-512"
  }
}
*/

# Return requests and refunds in flight.
module "returns" {
  source = "./modules/postgres"

  name        = "returns"
  tier        = "standard"
  kms_key_arn = local.keys.general

  subnet_group       = var.subnet_group
  maintenance_window = "thu:04:00-thu:04:45"

  parameters = {
    random_page_cost  = "1.1"
    log_lock_waits    = "1"
    work_mem          = "16384"
    statement_timeout = "30000"
  }

  tags = {
    Owner      = "support"
    CostCentre = "cc-884"
  }
}

# Ratings and moderation queue.
module "reviews" {
  source = "./modules/postgres"

  name        = "reviews"
  tier        = var.reviews_tier
  kms_key_arn = local.keys.general

  subnet_group       = var.subnet_group
  maintenance_window = "thu:04:00-thu:04:45"

  parameters = {
    log_min_duration_statement          = "1000"
    log_lock_waits                      = "1"
    random_page_cost                    = "1.1"
    statement_timeout                   = "15000"
    idle_in_transaction_session_timeout = "120000"
  }

  tags = {
    Owner      = "storefront"
    CostCentre = "cc-150"
  }
}

# Contracts and purchase orders.
module "suppliers" {
  source = "./modules/postgres"

  name        = "suppliers"
  tier        = "standard"
  kms_key_arn = local.keys.general
  backup_days = null

  subnet_group       = var.subnet_group
  maintenance_window = "wed:04:00-wed:04:45"

  parameters = {
    log_min_duration_statement = "500"
    random_page_cost           = "1.1"
  }

  tags = {
    Owner      = "warehouse"
    CostCentre = "cc-185"
  }
}

# Rates and filed returns.
module "tax" {
  source = "./modules/postgres"

  name        = "tax"
  tier        = "critical"
  kms_key_arn = local.keys.finance

  subnet_group       = var.subnet_group
  maintenance_window = "wed:04:00-wed:04:45"

  parameters = {
    log_min_duration_statement = "1000"
    work_mem                   = "16384"
    statement_timeout          = "30000"
  }

  tags = {
    Owner      = "billing"
    CostCentre = "cc-301"
  }
}

# Saved items.
module "wishlists" {
  source = "./modules/postgres"

  name        = "wishlists"
  tier        = "scratch"
  kms_key_arn = local.keys.general
  backup_days = var.default_backup_days

  subnet_group       = var.subnet_group
  maintenance_window = "wed:03:00-wed:03:45"

  parameters = {
    random_page_cost  = "1.1"
    statement_timeout = "60000"
  }

  tags = {
    Owner      = "storefront"
    CostCentre = "cc-150"
  }
}

# The data team runs this one from its own configuration now.
removed {
  from = module.clickstream

  lifecycle {
    destroy = false
  }
}
