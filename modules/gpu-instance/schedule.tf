locals {
  scheduled = var.schedule == null ? {} : {
    for action, cron in { start = var.schedule.start, stop = var.schedule.stop } : action => cron if cron != null
  }
}

resource "cloudstack_instance_schedule" "this" {
  for_each = {
    for pair in setproduct(range(var.instance_count), keys(local.scheduled)) :
    "${pair[0]}-${pair[1]}" => { instance = pair[0], action = pair[1] }
  }

  virtual_machine_id = cloudstack_instance.this[each.value.instance].id
  action             = each.value.action
  schedule           = local.scheduled[each.value.action]
  timezone           = var.schedule.timezone
  description        = "Scheduled ${each.value.action}"
}
