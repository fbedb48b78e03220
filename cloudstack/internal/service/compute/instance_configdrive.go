package compute

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
)

const configDrive = "ConfigDrive"

var networks = api.ListerOf[cloudstack.Network](kinds.Network)

// userDataProviders returns what serves user data in the instance's networks, such as [configDrive] or a router. A
// network that the caller cannot see has the provider "".
func userDataProviders(ctx context.Context, c *api.Client, vm *instance) (providers []string, err error) {
	for _, n := range vm.Nic {
		found, err := networks.ListOnce(ctx, c, ownerOf(vm).With(api.Params{"id": n.Networkid, "listall": "true"}))
		switch {
		case err != nil && !api.Refused(err, 0):
			return nil, err
		case len(found) == 0:
			providers = append(providers, "")
			continue
		}
		for _, service := range found[0].Service {
			if service.Name == "UserData" && len(service.Provider) > 0 {
				providers = append(providers, service.Provider[0].Name)
			}
		}
	}
	return providers, nil
}

// usesConfigDrive reports whether the instance gets its user data from a drive, which is written only at a start.
func usesConfigDrive(ctx context.Context, c *api.Client, vm *instance) (bool, error) {
	providers, err := userDataProviders(ctx, c, vm)
	return slices.Contains(providers, configDrive), err
}

// savedOnConfigDrive reports whether an update that failed has done its work all the same. After saving a host name,
// or anything at all if the template has user data, the server sends the unchanged user data to the network again.
// A config drive refuses that while the instance runs.
func savedOnConfigDrive(ctx context.Context, c *api.Client, vm *instance, params api.Params, failure error) bool {
	if !api.Refused(failure, api.CodeInternal) || !isUp(vm) {
		return false
	}
	if uses, _ := usesConfigDrive(ctx, c, vm); !uses {
		return false
	}
	now, err := liveInstance(ctx, c, vm.Id, vm.Projectid)
	if err != nil {
		return false
	}
	saved := detailParams(now.Details).With(api.Params{
		"name": now.Name, "displayname": now.Displayname, "group": now.Group,
		"deleteprotection": strconv.FormatBool(now.Deleteprotection), "cleanupdetails": "true",
	})
	for param, sent := range params {
		if !strings.EqualFold(saved[param], sent) {
			return false
		}
	}
	return true
}
