offerings = {
  v2 = { profile = "sim-8q", count = 1 }
}
workers = { a = "v2", b = "v2", c = "v2" }
