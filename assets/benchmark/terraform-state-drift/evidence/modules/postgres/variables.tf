variable "name" {
  description = "Name of the service"
  type        = string
}

variable "tier" {
  description = "critical, standard or scratch"
  type        = string
}

variable "kms_key_arn" {
  description = "Key of the storage"
  type        = string
}

variable "subnet_group" {
  description = "Subnets of the instance"
  type        = string
}

variable "maintenance_window" {
  description = "Weekly window, in UTC"
  type        = string
}

variable "db_name" {
  description = "Name of the first database"
  type        = string
  default     = null
}

variable "username" {
  description = "Master user"
  type        = string
  default     = "app_owner"
}

variable "engine_version" {
  description = "PostgreSQL version"
  type        = string
  default     = "16.4"
}

variable "instance_class" {
  description = "Overrides the tier's class"
  type        = string
  default     = null
}

variable "backup_days" {
  description = "Overrides the tier's retention"
  type        = number
  default     = null
}

variable "storage_gb" {
  description = "Size of the volume"
  type        = number
  default     = 100
}

variable "parameters" {
  description = "PostgreSQL settings"
  type        = map(string)
  default     = {}
}

variable "tags" {
  description = "Tags of every resource"
  type        = map(string)
  default     = {}
}
