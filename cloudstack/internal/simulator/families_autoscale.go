package simulator

// Autoscaling stands below instances and addresses, so that an account's groups are removed before those.
func init() { families = append(families, &balancerPolicyFamily, &autoscaleFamily) }
