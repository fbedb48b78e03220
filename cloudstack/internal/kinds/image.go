package kinds

import "terraform-provider-cloudstack/cloudstack/internal/api"

// Images and their OS types.
var (
	Template = declare(api.Kind{
		Noun: "template", Command: "listTemplates", Key: "template",
		Params:   api.Params{"templatefilter": "executable"},
		Resource: "cloudstack_template", Owned: true, IDNeedsNoScope: true,
		// Any tenant can publish a template under any name, so a name never leads to a community template.
		Names: api.Names{
			Fields: []string{"name"}, Param: "name",
			Lists: []api.Params{
				{"templatefilter": "featured"}, {"templatefilter": "self"}, {"templatefilter": "sharedexecutable"},
			},
			// A project or another account can use the caller's own templates if they are public.
			Elsewhere:   []api.Params{{"templatefilter": "self", "projectid": "", "account": "", "domainid": ""}},
			ElsewhereIf: "ispublic",
			Hint: "A name is searched only among featured templates and those that the owner has or was given. " +
				"For a community template, use its ID",
		},
	})
	ISO = declare(api.Kind{
		Noun: "ISO", Command: "listIsos", Key: "iso",
		Params:   api.Params{"isofilter": "executable"},
		Resource: "cloudstack_iso", Owned: true, IDNeedsNoScope: true,
		Names: api.Names{
			Fields: []string{"name"}, Param: "name",
			Lists: []api.Params{
				{"isofilter": "featured"}, {"isofilter": "self"}, {"isofilter": "sharedexecutable"},
			},
			Elsewhere:   []api.Params{{"isofilter": "self", "projectid": "", "account": "", "domainid": ""}},
			ElsewhereIf: "ispublic",
			Hint: "A name is searched only among featured ISOs and those that the owner has or was given. " +
				"For a community ISO, use its ID",
		},
	})
	OSType = declare(api.Kind{
		Noun: "OS type", Command: "listOsTypes", Key: "ostype",
		Names: api.Names{Fields: []string{"description"}, Param: "description"},
	})
)
