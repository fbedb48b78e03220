package offering

import (
	"context"
	"encoding/json"
	"sync"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// activeInTree returns the lists of active offerings. A domain admin sees those of subdomains only in the second.
func activeInTree(kind api.Kind) []api.Kind {
	active := kind.With(kind.Names.Params)
	return []api.Kind{active, active.With(api.Params{"isrecursive": "true"})}
}

func (r serviceResource) listing() tf.Listing {
	if r.kind == "" {
		return tf.Listing{Unlisted: "A service offering is listed as `cloudstack_service_offering_fixed`, " +
			"`cloudstack_service_offering_constrained` or `cloudstack_service_offering_unconstrained`."}
	}
	ofKind := func(_ context.Context, _ *tf.Meta, row tf.Row) (bool, error) {
		var o serviceOffering
		o.Iscustomized = row.Text("iscustomized") == "true"
		_ = json.Unmarshal(row["serviceofferingdetails"], &o.Serviceofferingdetails) // Most have no details.
		return kindOf(&o) == r.kind, nil
	}
	return tf.Listing{
		Kinds: activeInTree(kinds.ServiceOffering), Keep: []tf.RowTest{ofKind},
		Note: "Inactive offerings and those of system VMs are left out.",
	}
}

// realDiskOfferings holds the IDs of all disk offerings that the server lists. It is filled once.
type realDiskOfferings struct {
	mu  sync.Mutex
	ids map[string]bool
}

// isLinked is [isShared] for a Read. Imports come in hundreds, and most find a hidden disk offering, which no shared
// read can vouch for. So they consult one list.
func isLinked(ctx context.Context, m *tf.Meta, diskOfferingID string) (bool, error) {
	if !tf.Imported(ctx) || m.Client.HasWritten() {
		return isShared(ctx, m.Client, diskOfferingID)
	}
	listed := tf.Shared[realDiskOfferings](m)
	listed.mu.Lock()
	defer listed.mu.Unlock()
	if listed.ids == nil {
		ids := map[string]bool{}
		for _, scope := range []api.Params{nil, {"isrecursive": "true"}} {
			rows, err := api.ListerOf[lookup.Row](kinds.DiskOffering).List(ctx, m.Client, scope)
			if err != nil && (scope == nil || !api.Refused(err, api.CodeInvalid)) { // Plain users may not ask twice.
				return false, err
			}
			for _, row := range rows {
				ids[row.ID] = true
			}
		}
		listed.ids = ids
	}
	return listed.ids[diskOfferingID], nil
}
