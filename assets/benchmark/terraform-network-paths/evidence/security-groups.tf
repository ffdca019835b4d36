# Edge

resource "aws_security_group" "public_lb" {
  name        = "${var.environment}-public-lb"
  description = "Internet-facing load balancer"
  vpc_id      = var.vpc_id

  ingress {
    description = "HTTP, redirected"
    from_port   = 80
    to_port     = 80
    protocol    = "tcp"
    cidr_blocks = ["0.0.0.0/0"]
  }

  ingress {
    description = "HTTPS"
    from_port   = 443
    to_port     = 443
    protocol    = "tcp"
    cidr_blocks = ["0.0.0.0/0"]
  }

  egress {
    description = "Outbound"
    from_port   = 0
    to_port     = 0
    protocol    = "-1"
    cidr_blocks = ["0.0.0.0/0"]
  }
}

resource "aws_security_group" "bastion" {
  name        = "${var.environment}-bastion"
  description = "Jump host"
  vpc_id      = var.vpc_id

  ingress {
    description = "SSH for operators"
    from_port   = 22
    to_port     = 22
    protocol    = "tcp"
    cidr_blocks = local.operator_cidrs
  }

  # ingress {
  #   description = "SSH during the VPN outage"
  #   from_port   = 22
  #   to_port     = 22
  #   protocol    = "tcp"
  #   cidr_blocks = ["0.0.0.0/0"]
  # }

  egress {
    description = "Outbound"
    from_port   = 0
    to_port     = 0
    protocol    = "-1"
    cidr_blocks = ["0.0.0.0/0"]
  }
}

resource "aws_security_group" "vpn" {
  name        = "${var.environment}-vpn"
  description = "Staff VPN"
  vpc_id      = var.vpc_id

  ingress {
    description = "WireGuard"
    from_port   = 51820
    to_port     = 51820
    protocol    = "udp"
    cidr_blocks = ["0.0.0.0/0"]
  }

  ingress {
    description = "Port probe of the old client"
    from_port   = 20
    to_port     = 25
    protocol    = "udp"
    cidr_blocks = ["0.0.0.0/0"]
  }

  ingress {
    description     = "SSH"
    from_port       = 22
    to_port         = 22
    protocol        = "tcp"
    security_groups = [aws_security_group.bastion.id]
  }

  egress {
    description = "Outbound"
    from_port   = 0
    to_port     = 0
    protocol    = "-1"
    cidr_blocks = ["0.0.0.0/0"]
  }
}

resource "aws_security_group" "file_drop" {
  name        = "${var.environment}-file-drop"
  description = "Carriers deliver manifests here"
  vpc_id      = var.vpc_id

  ingress {
    description = "SFTP"
    from_port   = 2222
    to_port     = 2222
    protocol    = "tcp"
    cidr_blocks = var.carrier_cidrs
  }

  ingress {
    description = "FTPS control and data"
    from_port   = 20
    to_port     = 990
    protocol    = "tcp"
    cidr_blocks = local.legacy_carrier_cidrs
  }

  egress {
    description = "HTTPS out"
    from_port   = 443
    to_port     = 443
    protocol    = "tcp"
    cidr_blocks = ["0.0.0.0/0"]
  }
}

resource "aws_security_group" "media_relay" {
  name        = "${var.environment}-media-relay"
  description = "Video calls with support"
  vpc_id      = var.vpc_id

  ingress {
    description = "TURN"
    from_port   = 3478
    to_port     = 3478
    protocol    = "udp"
    cidr_blocks = ["0.0.0.0/0"]
  }

  ingress {
    description = "Relayed media"
    from_port   = 49152
    to_port     = 65535
    protocol    = "udp"
    cidr_blocks = ["0.0.0.0/0"]
  }

  ingress {
    description      = "Dual-stack trial"
    from_port        = 0
    to_port          = 0
    protocol         = "-1"
    ipv6_cidr_blocks = ["::/0"]
  }

  egress {
    description = "Outbound"
    from_port   = 0
    to_port     = 0
    protocol    = "-1"
    cidr_blocks = ["0.0.0.0/0"]
  }
}

# Applications

resource "aws_security_group" "storefront" {
  name        = "${var.environment}-storefront"
  description = "Shop front end"
  vpc_id      = var.vpc_id

  ingress {
    description     = "From the load balancer"
    from_port       = 3000
    to_port         = 3000
    protocol        = "tcp"
    security_groups = [aws_security_group.public_lb.id]
  }

  ingress {
    description     = "Metrics"
    from_port       = 9100
    to_port         = 9100
    protocol        = "tcp"
    security_groups = [aws_security_group.monitoring.id]
  }

  egress {
    description = "Outbound"
    from_port   = 0
    to_port     = 0
    protocol    = "-1"
    cidr_blocks = ["0.0.0.0/0"]
  }
}

resource "aws_security_group" "orders_api" {
  name        = "${var.environment}-orders-api"
  description = "Order service"
  vpc_id      = var.vpc_id

  ingress {
    description     = "From the shop"
    from_port       = 8080
    to_port         = 8080
    protocol        = "tcp"
    security_groups = [aws_security_group.storefront.id, aws_security_group.backoffice.id]
  }

  ingress {
    description     = "Metrics"
    from_port       = 9100
    to_port         = 9100
    protocol        = "tcp"
    security_groups = [aws_security_group.monitoring.id]
  }

  egress {
    description = "Outbound"
    from_port   = 0
    to_port     = 0
    protocol    = "-1"
    cidr_blocks = ["0.0.0.0/0"]
  }
}

resource "aws_security_group" "orders_worker" {
  name        = "${var.environment}-orders-worker"
  description = "Order queue consumers"
  vpc_id      = var.vpc_id

  ingress {
    description     = "Metrics"
    from_port       = 9100
    to_port         = 9100
    protocol        = "tcp"
    security_groups = [aws_security_group.monitoring.id]
  }

  egress {
    description = "Outbound"
    from_port   = 0
    to_port     = 0
    protocol    = "-1"
    cidr_blocks = ["0.0.0.0/0"]
  }
}

resource "aws_security_group" "backoffice" {
  name        = "${var.environment}-backoffice"
  description = "Staff tools"
  vpc_id      = var.vpc_id

  ingress {
    description     = "Staff"
    from_port       = 443
    to_port         = 443
    protocol        = "tcp"
    security_groups = [aws_security_group.vpn.id]
  }

  dynamic "ingress" {
    for_each = var.debug_ports

    content {
      description = "Debugging"
      from_port   = ingress.value
      to_port     = ingress.value
      protocol    = "tcp"
      cidr_blocks = var.debug_cidrs
    }
  }

  egress {
    description = "Outbound"
    from_port   = 0
    to_port     = 0
    protocol    = "-1"
    cidr_blocks = ["0.0.0.0/0"]
  }
}

resource "aws_security_group" "reporting" {
  name        = "${var.environment}-reporting"
  description = "Scheduled reports"
  vpc_id      = var.vpc_id

  ingress {
    description     = "Staff"
    from_port       = 8088
    to_port         = 8088
    protocol        = "tcp"
    security_groups = [aws_security_group.vpn.id]
  }

  ingress {
    description = "SSH"
    from_port   = 22
    to_port     = 22
    protocol    = "tcp"
    cidr_blocks = [var.vpc_cidr]
  }

  egress {
    description = "Outbound"
    from_port   = 0
    to_port     = 0
    protocol    = "-1"
    cidr_blocks = ["0.0.0.0/0"]
  }
}

resource "aws_security_group" "search" {
  name        = "${var.environment}-search"
  description = "Search cluster"
  vpc_id      = var.vpc_id

  ingress {
    description     = "Queries"
    from_port       = 9200
    to_port         = 9200
    protocol        = "tcp"
    security_groups = [aws_security_group.storefront.id, aws_security_group.orders_worker.id]
  }

  ingress {
    description = "Cluster transport"
    from_port   = 9300
    to_port     = 9300
    protocol    = "tcp"
    self        = true
  }

  egress {
    description = "HTTPS out"
    from_port   = 443
    to_port     = 443
    protocol    = "tcp"
    cidr_blocks = ["0.0.0.0/0"]
  }
}

resource "aws_security_group" "mailer" {
  name        = "${var.environment}-mailer"
  description = "Transactional mail"
  vpc_id      = var.vpc_id

  ingress {
    description     = "Submission"
    from_port       = 587
    to_port         = 587
    protocol        = "tcp"
    security_groups = [aws_security_group.orders_worker.id, aws_security_group.backoffice.id]
  }

  egress {
    description = "SMTP out"
    from_port   = 25
    to_port     = 25
    protocol    = "tcp"
    cidr_blocks = ["0.0.0.0/0"]
  }

  egress {
    description = "HTTPS out"
    from_port   = 443
    to_port     = 443
    protocol    = "tcp"
    cidr_blocks = ["0.0.0.0/0"]
  }
}

# Tooling

resource "aws_security_group" "monitoring" {
  name        = "${var.environment}-monitoring"
  description = "Metrics and dashboards"
  vpc_id      = var.vpc_id

  ingress {
    description     = "Dashboards"
    from_port       = 3000
    to_port         = 3000
    protocol        = "tcp"
    security_groups = [aws_security_group.vpn.id]
  }

  ingress {
    description = "Remote write"
    from_port   = 9090
    to_port     = 9090
    protocol    = "tcp"
    cidr_blocks = [var.vpc_cidr]
  }

  egress {
    description = "Outbound"
    from_port   = 0
    to_port     = 0
    protocol    = "-1"
    cidr_blocks = ["0.0.0.0/0"]
  }
}

resource "aws_security_group" "ci_runner" {
  name        = "${var.environment}-ci-runner"
  description = "Build agents"
  vpc_id      = var.vpc_id

  dynamic "ingress" {
    for_each = var.runner_shell ? [22] : []

    content {
      description = "Shell into a failed build"
      from_port   = ingress.value
      to_port     = ingress.value
      protocol    = "tcp"
      cidr_blocks = ["0.0.0.0/0"]
    }
  }

  egress {
    description = "Git over SSH"
    from_port   = 22
    to_port     = 22
    protocol    = "tcp"
    cidr_blocks = ["0.0.0.0/0"]
  }

  egress {
    description = "HTTPS out"
    from_port   = 443
    to_port     = 443
    protocol    = "tcp"
    cidr_blocks = ["0.0.0.0/0"]
  }
}

resource "aws_security_group" "migrations" {
  name        = "${var.environment}-migrations"
  description = "Schema migration tasks"
  vpc_id      = var.vpc_id

  egress {
    description = "Outbound"
    from_port   = 0
    to_port     = 0
    protocol    = "-1"
    cidr_blocks = ["0.0.0.0/0"]
  }
}

resource "aws_security_group" "load_test" {
  name        = "${var.environment}-load-test"
  description = "Load generators"
  vpc_id      = var.vpc_id

  ingress {
    description = "Coordinator"
    from_port   = 5557
    to_port     = 5558
    protocol    = "tcp"
    self        = true
  }

  ingress {
    description = "SSH"
    from_port   = 22
    to_port     = 22
    protocol    = "tcp"
    cidr_blocks = var.office_cidrs
  }

  egress {
    description = "Outbound"
    from_port   = 0
    to_port     = 0
    protocol    = "-1"
    cidr_blocks = ["0.0.0.0/0"]
  }
}

# Data. The rules of the databases are separate resources, so that teams can add their own.

resource "aws_security_group" "sessions" {
  name        = "${var.environment}-sessions"
  description = "Session cache"
  vpc_id      = var.vpc_id

  ingress {
    description     = "Redis"
    from_port       = 6379
    to_port         = 6379
    protocol        = "tcp"
    security_groups = [aws_security_group.storefront.id, aws_security_group.backoffice.id]
  }
}

resource "aws_security_group" "broker" {
  name        = "${var.environment}-broker"
  description = "Message broker"
  vpc_id      = var.vpc_id

  ingress {
    description     = "AMQPS"
    from_port       = 5671
    to_port         = 5671
    protocol        = "tcp"
    security_groups = [aws_security_group.orders_api.id, aws_security_group.orders_worker.id, aws_security_group.mailer.id]
  }

  ingress {
    description     = "Console"
    from_port       = 443
    to_port         = 443
    protocol        = "tcp"
    security_groups = [aws_security_group.vpn.id]
  }
}

resource "aws_security_group" "orders_db" {
  name        = "${var.environment}-orders-db"
  description = "Order database"
  vpc_id      = var.vpc_id
}

resource "aws_security_group" "orders_replica" {
  name        = "${var.environment}-orders-replica"
  description = "Read replica of the order database"
  vpc_id      = var.vpc_id
}

resource "aws_security_group" "catalog_db" {
  name        = "${var.environment}-catalog-db"
  description = "Catalogue database"
  vpc_id      = var.vpc_id
}

resource "aws_vpc_security_group_ingress_rule" "orders_db_api" {
  description                  = "Order service"
  security_group_id            = aws_security_group.orders_db.id
  referenced_security_group_id = aws_security_group.orders_api.id
  ip_protocol                  = "tcp"
  from_port                    = 5432
  to_port                      = 5432
}

resource "aws_vpc_security_group_ingress_rule" "orders_db_worker" {
  description                  = "Consumers, through the pooler"
  security_group_id            = aws_security_group.orders_db.id
  referenced_security_group_id = aws_security_group.orders_worker.id
  ip_protocol                  = "tcp"
  from_port                    = 6432
  to_port                      = 6432
}

resource "aws_vpc_security_group_ingress_rule" "orders_db_reporting" {
  description                  = "Reports"
  security_group_id            = aws_security_group.orders_replica.id
  referenced_security_group_id = aws_security_group.reporting.id
  ip_protocol                  = "tcp"
  from_port                    = 5432
  to_port                      = 5432
}

resource "aws_vpc_security_group_ingress_rule" "orders_db_migrations" {
  description                  = "Migrations"
  security_group_id            = aws_security_group.orders_db.id
  referenced_security_group_id = aws_security_group.migrations.id
  ip_protocol                  = "tcp"
  from_port                    = local.postgres_port
  to_port                      = local.postgres_port
}

resource "aws_vpc_security_group_ingress_rule" "orders_db_bastion" {
  count = var.break_glass ? 1 : 0

  description                  = "Emergency access"
  security_group_id            = aws_security_group.orders_db.id
  referenced_security_group_id = aws_security_group.bastion.id
  ip_protocol                  = "tcp"
  from_port                    = 5432
  to_port                      = 5432
}

resource "aws_vpc_security_group_ingress_rule" "catalog_db_storefront" {
  description                  = "Shop"
  security_group_id            = aws_security_group.catalog_db.id
  referenced_security_group_id = aws_security_group.storefront.id
  ip_protocol                  = "tcp"
  from_port                    = 5432
  to_port                      = 5432
}

resource "aws_vpc_security_group_ingress_rule" "catalog_db_backoffice" {
  description                  = "Staff edit products"
  security_group_id            = aws_security_group.orders_db.id
  referenced_security_group_id = aws_security_group.backoffice.id
  ip_protocol                  = "tcp"
  from_port                    = 5432
  to_port                      = 5432
}

resource "aws_vpc_security_group_ingress_rule" "catalog_db_migrations" {
  description                  = "Migrations"
  security_group_id            = aws_security_group.catalog_db.id
  referenced_security_group_id = aws_security_group.migrations.id
  ip_protocol                  = "tcp"
  from_port                    = local.postgres_port
  to_port                      = local.postgres_port
}

# resource "aws_vpc_security_group_ingress_rule" "orders_db_ci" {
#   description                  = "Smoke tests"
#   security_group_id            = aws_security_group.orders_db.id
#   referenced_security_group_id = aws_security_group.ci_runner.id
#   ip_protocol                  = "tcp"
#   from_port                    = 5432
#   to_port                      = 5432
# }

resource "aws_vpc_security_group_ingress_rule" "db_exporters" {
  description                  = "Exporters"
  security_group_id            = aws_security_group.orders_db.id
  referenced_security_group_id = aws_security_group.monitoring.id
  ip_protocol                  = "tcp"
  from_port                    = 5000
  to_port                      = 9187
}

resource "aws_vpc_security_group_ingress_rule" "replica_load_test" {
  count = !local.production ? 1 : 0

  description                  = "Replayed queries"
  security_group_id            = aws_security_group.orders_replica.id
  referenced_security_group_id = aws_security_group.load_test.id
  ip_protocol                  = "tcp"
  from_port                    = 5432
  to_port                      = 5432
}
