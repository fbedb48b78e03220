package kinds

import "terraform-provider-cloudstack/cloudstack/internal/api"

// Zones and what they hold.
var (
	Zone = declare(api.Kind{
		Noun: "zone", Command: "listZones", Key: "zone",
		Names: byName,
	})
	Pod = declare(api.Kind{
		Noun: "pod", Command: "listPods", Key: "pod",
		Names: byName,
	})
)
