package kinds

import "terraform-provider-cloudstack/cloudstack/internal/api"

// Images and their OS types.
var (
	Template = declare(api.Kind{
		Noun: "template", Command: "listTemplates", Key: "template",
		Params:   api.Params{"templatefilter": "executable"},
		Resource: "cloudstack_template", Owned: true, IDNeedsNoScope: true, Names: byName,
	})
	ISO = declare(api.Kind{
		Noun: "ISO", Command: "listIsos", Key: "iso",
		Params: api.Params{"isofilter": "all"},
		Owned:  true, IDNeedsNoScope: true, Names: byName,
	})
	OSType = declare(api.Kind{
		Noun: "OS type", Command: "listOsTypes", Key: "ostype",
		Names: api.Names{Fields: []string{"description"}, Param: "description"},
	})
)
