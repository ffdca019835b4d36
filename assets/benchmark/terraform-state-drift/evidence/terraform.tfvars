default_backup_days = 10
reviews_tier        = "scratch"
# fraud_backup_days = 3
