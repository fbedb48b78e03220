offerings = {
  v1 = { profile = "sim-2q", count = 1 }
  v2 = { profile = "sim-8q", count = 1 }
}
generation     = "v2"
allow_restarts = true
