variable "environment" {
  description = "Name of the environment"
  type        = string
}

variable "vpc_id" {
  description = "Network of the environment"
  type        = string
}

variable "vpc_cidr" {
  description = "Its address range"
  type        = string
  default     = "10.40.0.0/16"
}

variable "subnet_ids" {
  description = "Its subnets"
  type        = list(string)
}

variable "image_id" {
  description = "Base image of every host"
  type        = string
}

variable "office_cidrs" {
  description = "Offices"
  type        = list(string)
  default     = ["198.51.100.0/24"]
}

variable "on_call_cidrs" {
  description = "Where on-call engineers connect from"
  type        = list(string)
  default     = ["0.0.0.0/0"]
}

variable "carrier_cidrs" {
  description = "Carriers that use SFTP"
  type        = list(string)
  default     = ["203.0.113.0/26"]
}

variable "ftps_cidrs" {
  description = "Carriers that still use FTPS"
  type        = list(string)
  default     = []
}

variable "debug_ports" {
  description = "Extra ports of the staff tools"
  type        = list(number)
  default     = []
}

variable "debug_cidrs" {
  description = "Who may use those ports"
  type        = list(string)
  default     = ["0.0.0.0/0"]
}

variable "runner_shell" {
  description = "Allow a shell on build agents"
  type        = bool
  default     = true
}

variable "break_glass" {
  description = "Let the jump host reach the order database"
  type        = bool
  default     = false
}

locals {
  production           = var.environment == "prod"
  postgres_port        = 5432
  operator_cidrs       = concat(var.office_cidrs, var.on_call_cidrs)
  legacy_carrier_cidrs = length(var.ftps_cidrs) > 0 ? var.ftps_cidrs : ["0.0.0.0/0"]
}
