package kinds

import "terraform-provider-cloudstack/cloudstack/internal/api"

// The prices and the balances of the Quota plugin.
var (
	QuotaTariff = declare(api.Kind{
		Noun: "tariff", Command: "quotaTariffList", Key: "quotatariff",
		Resource: "cloudstack_quota_tariff", NoIDFilter: true, Names: byName,
	})
	// The rows of QuotaSummary have no ID.
	QuotaSummary = declare(api.Kind{
		Noun: "quota summary", Command: "quotaSummary", Key: "summary",
		Params: api.Params{"listall": "true"}, NoIDFilter: true,
	})
)
