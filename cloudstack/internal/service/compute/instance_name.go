package compute

import (
	"context"
	"fmt"
	"regexp"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const maxHostName = 63

var hostName = regexp.MustCompile(`^[a-zA-Z]([a-zA-Z0-9-]*[a-zA-Z0-9])?$`)

func hostNameProblem(name string) string {
	if len(name) > maxHostName || !hostName.MatchString(name) {
		return fmt.Sprintf("must be a host name of at most %d letters, digits and hyphens that starts with a letter "+
			"and does not end with a hyphen, not %.80q. Put free text in display_name", maxHostName, name)
	}
	return ""
}

// retiredName is what an instance is called once it has given up its name.
func retiredName(vm *instance) string {
	suffix := "-" + vm.Id[:8]
	return vm.Name[:min(len(vm.Name), maxHostName-len(suffix))] + suffix
}

// rename changes the host name and nothing else, so that a destroyed instance is still known by its display name.
func rename(ctx context.Context, c *api.Client, vm *instance, name, userData string) error {
	return sendUpdate(ctx, c, vm, userData, api.Params{"name": name, "displayname": vm.Displayname})
}

func isNameTaken(err error) bool {
	return api.Refused(err, api.CodeInvalid, "already exists in the network domain")
}

// reclaimName renames the owner's destroyed instances that hold a name in one of the networks, as one does that was
// destroyed outside Terraform. It reports whether there was any.
func reclaimName(ctx context.Context, c *api.Client, name string, owner api.Params, networkIDs []string) (freed bool) {
	for _, networkID := range networkIDs {
		// Without the right to see or rename them, the deploy's own error stands.
		holders, _ := instances.List(ctx, c,
			owner.With(api.WithoutEmpty(api.Params{"name": name, "state": stateDestroyed, "networkid": networkID})))
		for _, vm := range holders {
			if vm.Name == name && vm.State == stateDestroyed &&
				rename(ctx, c, vm, retiredName(vm), vm.Userdata) == nil {
				tf.Warn(ctx, "A destroyed instance was renamed",
					"Instance %s was destroyed but still held the host name %q. It is now %q.",
					vm.Id, name, retiredName(vm))
				freed = true
			}
		}
	}
	return freed
}
