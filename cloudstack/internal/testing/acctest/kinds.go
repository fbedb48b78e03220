package acctest

import (
	"slices"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
)

// ManagedKinds returns the kinds of object that some resource type makes.
func ManagedKinds() []api.Kind {
	return slices.DeleteFunc(kinds.All(), func(kind api.Kind) bool { return kind.Resource == "" })
}

// Everywhere returns the parameters with which a root admin lists all live objects of a kind, whoever owns them.
func Everywhere(kind api.Kind) api.Params {
	params := kind.Params.With(api.Params{"listall": "true", "details": "", "state": ""})
	switch kind.Command {
	case kinds.Template.Command:
		params = params.With(api.Params{"templatefilter": "all", "showunique": "true"})
	case kinds.ISO.Command:
		params = params.With(api.Params{"isofilter": "all", "showunique": "true"})
	case kinds.ACLList.Command: // With a project, the server leaves out the lists of accounts.
	default:
		if kind.Owned {
			params["projectid"] = "-1"
		}
	}
	return api.WithoutEmpty(params)
}

// CommandOf returns the usual name of a kind's command, such as "deleteVPC" for the verb "delete".
func CommandOf(verb string, kind api.Kind) string {
	subject := strings.TrimPrefix(kind.Command, "list")
	for _, ending := range [][2]string{{"ies", "y"}, {"sses", "ss"}, {"s", ""}} {
		if stem, found := strings.CutSuffix(subject, ending[0]); found {
			return verb + stem + ending[1]
		}
	}
	return verb + subject
}
