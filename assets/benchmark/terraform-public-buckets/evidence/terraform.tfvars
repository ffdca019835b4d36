# Shared by every environment.
open_partner_feeds    = true
strict_uploads        = false
keep_old_builds       = false
upload_retention_days = 45
