package simulator

func init() { families = append(families, &hostFamily, &poolFamily, &imageStoreFamily, &dedicationFamily) }
