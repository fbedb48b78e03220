package tenancy

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func forceDestroy(noun, examples string) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeBool, Optional: true,
		Description: "If true, deleting the " + noun + " also deletes everything in it for good, such as " + examples +
			". If false, the delete fails and lists what is left. Apply this argument before you destroy.",
	}
}

// contentRow has the fields that tell, for any kind of object, what it is called and whom it belongs to.
type contentRow struct {
	ID          string            `json:"id"`
	Name        string            `json:"name"`
	Username    string            `json:"username"`
	IPAddress   string            `json:"ipaddress"`
	State       string            `json:"state"`
	Account     string            `json:"account"`
	AccountID   string            `json:"accountid"`
	ProjectID   string            `json:"projectid"`
	DomainID    string            `json:"domainid"` // An offering has several, joined by commas.
	ParentID    string            `json:"parentdomainid"`
	InstanceID  string            `json:"virtualmachineid"`
	IsSourceNAT bool              `json:"issourcenat"`
	Ingress     []json.RawMessage `json:"ingressrule"`
	Egress      []json.RawMessage `json:"egressrule"`
}

func (r *contentRow) describe(noun string) string {
	if name := cmp.Or(r.Name, r.Username, r.IPAddress); name != "" {
		noun = fmt.Sprintf("%s %q", noun, name)
	}
	if strings.HasPrefix(r.State, "Destroy") {
		return fmt.Sprintf("%s (%s, destroyed but not expunged)", noun, r.ID)
	}
	return fmt.Sprintf("%s (%s)", noun, r.ID)
}

// A contentKind is a kind of object that the server deletes together with its tenant.
type contentKind struct {
	kind api.Kind
	// skip, if set, leaves out the rows that are part of another object or are being removed already.
	skip func(*contentRow) bool
	// rootOnly marks a list that only a root admin may call.
	rootOnly bool
	// unscoped marks a list that is requested without naming the tenant.
	unscoped bool
	// ownOnly marks a list that shows nothing of other tenants, and whose rows do not name their owner in full.
	ownOnly bool
}

func isExpunging(r *contentRow) bool { return strings.HasPrefix(r.State, "Expung") }

var (
	// dedications are lost with an account, a project or a domain alike.
	dedications = []contentKind{
		{kind: kinds.IPRange, rootOnly: true},
		{kind: kinds.IPv4Subnet, rootOnly: true},
		{kind: kinds.BGPPeer.With(api.Params{"isdedicated": "true"}), rootOnly: true},
		{kind: kinds.DedicatedVLANRange, rootOnly: true},
		{kind: kinds.DedicatedZone, rootOnly: true},
		{kind: kinds.DedicatedPod, rootOnly: true},
		{kind: kinds.DedicatedCluster, rootOnly: true},
		{kind: kinds.DedicatedHost, rootOnly: true},
	}

	// ownerContents is what AccountManagerImpl.cleanupAccount deletes with an account or a project. Two kinds are
	// left out. Instance groups are only labels: a deployment makes them, and they stay when their instances are gone.
	// Global load balancer rules are listed to nobody but their own account.
	ownerContents = append([]contentKind{
		{kind: kinds.Instance, skip: isExpunging},
		{kind: kinds.KubernetesCluster},
		{kind: kinds.Volume, skip: func(r *contentRow) bool {
			return r.InstanceID != "" || isExpunging(r)
		}},
		{kind: kinds.Template.With(api.Params{"templatefilter": "self", "showunique": "true"})},
		{kind: kinds.ISO.With(api.Params{"isofilter": "self", "showunique": "true"})},
		{kind: kinds.Snapshot},
		{kind: kinds.InstanceSnapshot},
		{kind: kinds.Backup}, // These stay, but nobody owns them any longer.
		{kind: kinds.Network},
		{kind: kinds.VPC},
		{kind: kinds.PublicAddress, skip: func(r *contentRow) bool { return r.IsSourceNAT }},
		{kind: kinds.SecurityGroup, skip: func(r *contentRow) bool {
			return r.Name == "default" && len(r.Ingress)+len(r.Egress) == 0 // The server makes it for every owner.
		}},
		{kind: kinds.AffinityGroup},
		{kind: kinds.KeyPair},
		{kind: kinds.UserData},
		{kind: kinds.CNIConfiguration},
		// The server does not delete these two, but nobody can use or delete them once their owner is gone.
		{kind: kinds.Bucket, ownOnly: true},
		{kind: kinds.SharedFilesystem, skip: isExpunging},
		{kind: kinds.Certificate},
		{kind: kinds.AutoScaleGroup},
		{kind: kinds.AutoScaleProfile},
		{kind: kinds.AutoScalePolicy},
		{kind: kinds.AutoScaleCondition},
		{kind: kinds.RemoteAccessVPN},
		{kind: kinds.VPNUser},
		{kind: kinds.VPNCustomerGateway},
		{kind: kinds.Webhook},
		{kind: kinds.KMSKey},
	}, dedications...)

	recursive = api.Params{"isrecursive": "true", "state": ""}

	// domainContents is what DomainManagerImpl deletes with a domain. It deletes an offering with any one of its
	// domains or, if the offering is in use, makes it public. A domain admin who asks for a subdomain's offerings is
	// refused, so those lists are unscoped.
	domainContents = append([]contentKind{
		{kind: kinds.Account},
		{kind: kinds.Project},
		{kind: kinds.Network},
		{kind: kinds.Domain.With(api.Params{"details": "min"}), unscoped: true},
		{kind: kinds.ServiceOffering.With(recursive), unscoped: true},
		{kind: kinds.DiskOffering.With(recursive), unscoped: true},
		{kind: kinds.NetworkOffering, unscoped: true},
		{kind: kinds.VPCOffering, unscoped: true},
	}, dedications...)
)

// A tenant is an account, a project or a domain that is about to be deleted.
type tenant struct {
	noun, name string
	contents   []contentKind
	scope      api.Params
	// owns tells the tenant's own rows from those that the lists show because they are shared with it.
	owns func(*contentRow) bool
}

// list returns the rows of one kind within the tenant's scope. A feature that the server lacks has none.
func (t tenant) list(ctx context.Context, c *api.Client, content contentKind) ([]*contentRow, error) {
	lister, scope := api.ListerOf[contentRow](content.kind), t.scope.With(api.Params{"listall": "true"})
	if content.unscoped {
		scope = api.Params{"listall": "true"}
	}
	rows, err := lister.ListWithHidden(ctx, c, scope)
	if api.IsUnknownCommand(err) || api.Refused(err, api.CodeInternal, "plugin is disabled") {
		return nil, nil
	}
	return rows, err
}

// refuseUnlessEmpty returns an error that names what a delete would take along. known is what the caller has found.
func (t tenant) refuseUnlessEmpty(ctx context.Context, c *api.Client, known ...string) error {
	own, err := caller(ctx, c)
	if err != nil {
		return err
	}
	names, isRoot := known, own.Accounttype == rootAdmin
	for _, content := range t.contents {
		if content.rootOnly && !isRoot {
			continue
		}
		rows, err := t.list(ctx, c, content)
		if err != nil {
			return fmt.Errorf("the %s %q was not deleted, because it could not be checked for any %s: %w. "+
				"To delete it without this check, apply force_destroy = true", t.noun, t.name, content.kind.Noun, err)
		}
		for _, row := range rows {
			name := row.describe(content.kind.Noun)
			owned := content.ownOnly || t.owns(row)
			if owned && (content.skip == nil || !content.skip(row)) && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	if len(names) == 0 {
		return nil
	}
	return fmt.Errorf("the %s %q was not deleted, because it still has: %s. "+
		"Remove them first, or apply force_destroy = true to delete them with it", t.noun, t.name, tf.Enumerate(names))
}
