offerings = {
  v2 = { profile = "sim-8q", count = 1 }
}
generation = "v2"
