resource "aws_sqs_queue" "{{name}}" {
  name                       = "shop-{{name}}"
  visibility_timeout_seconds = 60
  message_retention_seconds  = 345600
  sqs_managed_sse_enabled    = true
}

resource "aws_ecs_service" "{{name}}" {
  name            = "{{name}}"
  cluster         = var.cluster_arn
  task_definition = var.task_definitions["{{name}}"]
  desired_count   = 2
  launch_type     = "FARGATE"

  network_configuration {
    subnets          = var.private_subnets
    assign_public_ip = false
  }
}

resource "aws_cloudwatch_metric_alarm" "{{name}}_backlog" {
  alarm_name          = "shop-{{name}}-backlog"
  namespace           = "AWS/SQS"
  metric_name         = "ApproximateAgeOfOldestMessage"
  dimensions          = { QueueName = aws_sqs_queue.{{name}}.name }
  statistic           = "Maximum"
  comparison_operator = "GreaterThanThreshold"
  threshold           = 300
  period              = 60
  evaluation_periods  = 5
}
