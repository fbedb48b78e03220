package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// A level is a kind of object that can be dedicated. The server has a set of commands for each.
type level struct {
	// title is the level as the commands spell it.
	title               string
	object, dedications api.Kind
}

var (
	levels = []level{
		{"Zone", kinds.Zone, kinds.DedicatedZone}, {"Pod", kinds.Pod, kinds.DedicatedPod},
		{"Cluster", kinds.Cluster, kinds.DedicatedCluster}, {"Host", kinds.Host, kinds.DedicatedHost},
	}
	accounts = api.ListerOf[cloudstack.Account](kinds.Account)
)

func (l level) argument() string { return l.object.Noun + "_id" }

func (l level) request(verb, objectID string) api.Request {
	return api.Command(verb+l.title, api.Params{l.object.Noun + "id": objectID}).Changes(l.dedications)
}

func (l level) lister() api.Lister[dedication] { return api.ListerOf[dedication](l.dedications) }

type dedication struct {
	ID              string `json:"id"`
	ZoneID          string `json:"zoneid"`
	PodID           string `json:"podid"`
	ClusterID       string `json:"clusterid"`
	HostID          string `json:"hostid"`
	DomainID        string `json:"domainid"`
	AccountID       string `json:"accountid"`
	AffinityGroupID string `json:"affinitygroupid"`
}

func (x *dedication) objectID() string { return cmp.Or(x.HostID, x.ClusterID, x.PodID, x.ZoneID) }

// Dedication is the cloudstack_dedication resource.
func Dedication() *schema.Resource {
	arguments := tf.Schema{
		"domain_id": tf.Required(placeArgument("domain", "ID of the domain that gets the object, or of the account's "+
			"domain. Without `account`, the subdomains can use the object too.")),
		"affinity_group_id": tf.ComputedText("ID of the affinity group that CloudStack keeps for the owner's " +
			"dedications. An instance in this group runs on dedicated hosts only."),
	}
	needs := []tf.Need{
		{Path: "domain_id", Kind: kinds.Domain}, {Path: "account", Kind: kinds.Account, Check: needAccount},
	}
	for _, l := range levels {
		argument := placeArgument(l.object.Noun, "ID of the "+l.object.Noun+" to dedicate. Set exactly one of "+
			"`zone_id`, `pod_id`, `cluster_id` and `host_id`.")
		argument.Computed = false
		arguments[l.argument()], needs = argument, append(needs, tf.Need{Path: l.argument(), Kind: l.object})
	}
	return tf.Resource{
		Description: "Reserves a zone, a pod, a cluster or a host for a domain or an account, for example the GPU " +
			"hosts of a team. Only root admins may manage it. No other tenant's instance starts there, and " +
			"CloudStack refuses the dedication while one runs there. To make an instance of the owner use a " +
			"dedicated pod, cluster or host, put it into the group `affinity_group_id`.",
		Kind: kinds.DedicatedHost, Needs: needs,
		Schema: tf.Merge(arguments, tf.Reference("account", schema.Schema{
			Optional: true, ForceNew: true, Description: "Name or ID of the account that gets the object.",
		})),
		Create: createDedication, Read: readDedication, Delete: deleteDedication, Import: importDedication,
		Plan: planDedication, Timeout: timeout,
		List: tf.Listing{
			Kinds: []api.Kind{kinds.DedicatedHost, kinds.DedicatedCluster, kinds.DedicatedPod, kinds.DedicatedZone},
		},
	}.Build()
}

func needAccount(ctx context.Context, m *tf.Meta, config tf.Config, name string, _ api.Params) error {
	if config.String("domain_id") == "" {
		return nil
	}
	_, err := findAccount(ctx, m.Client, name, config.String("domain_id"))
	return err
}

func findAccount(ctx context.Context, c *api.Client, name, domainID string) (*cloudstack.Account, error) {
	id, err := lookup.ID(ctx, c, kinds.Account, name, api.Params{"domainid": domainID})
	if err != nil {
		return nil, err
	}
	account, err := accounts.Get(ctx, c, id)
	if err == nil && account.Domainid != domainID {
		return nil, fmt.Errorf("the account %q is in the domain %s, and not in that of domain_id", account.Name,
			account.Domainid)
	}
	return account, err
}

func planDedication(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	given := slices.DeleteFunc(slices.Clone(levels), func(l level) bool { return !tf.ConfigOf(d).Given(l.argument()) })
	if len(given) != 1 {
		return errors.New("a dedication needs exactly one of zone_id, pod_id, cluster_id and host_id")
	}
	if tf.Replaces(ctx) == "" || !m.Client.Configured() || m.Client.HasWritten() {
		return nil
	}
	// The old dedication would end and the new one be refused, which opens the object to every tenant.
	found, err := strangersIn(ctx, m.Client, given[0], tf.ConfigOf(d))
	if err != nil || len(found) == 0 {
		return err
	}
	return fmt.Errorf("the dedication cannot be replaced, because the %s runs instances that do not belong to the "+
		"new owner: %s. Stop or move them first", given[0].object.Noun, describe(found))
}

// strangersIn returns the instances for which the server refuses a dedication. A domain that is not known yet is new,
// and so owns none.
func strangersIn(ctx context.Context, c *api.Client, l level, config tf.Config) ([]*machine, error) {
	objectID, domainID := config.String(l.argument()), config.String("domain_id")
	if objectID == "" {
		return nil, nil
	}
	found, err := activeIn(ctx, c, api.Params{l.object.Noun + "id": objectID})
	if err != nil || len(found) == 0 || domainID == "" || !config.Known("account") {
		return found, err
	}
	if name := config.String("account"); name != "" {
		account, err := findAccount(ctx, c, name, domainID)
		if errors.Is(err, lookup.ErrMissing) {
			return found, nil
		} else if err != nil {
			return nil, err
		}
		return slices.DeleteFunc(found, func(vm *machine) bool {
			return vm.DomainID == domainID && vm.Account == account.Name
		}), nil
	}
	all, err := api.ListerOf[cloudstack.Domain](kinds.Domain).ListOnce(ctx, c, nil)
	paths := map[string]string{}
	for _, domain := range all {
		paths[domain.Id] = domain.Path + "/"
	}
	return slices.DeleteFunc(found, func(vm *machine) bool {
		return paths[domainID] != "" && strings.HasPrefix(paths[vm.DomainID], paths[domainID])
	}), err
}

// expandLevel returns the level of the dedicated object, and the object's ID.
func expandLevel(d tf.Getter) (level, string) {
	at := max(slices.IndexFunc(levels, func(l level) bool { return tf.Get[string](d, l.argument()) != "" }), 0)
	return levels[at], tf.Get[string](d, levels[at].argument())
}

// lockDedications keeps two dedications from making, or one from deleting, the owner's affinity group at once.
func lockDedications(ctx context.Context, d tf.Getter, c *api.Client) (unlock func(), err error) {
	return c.Lock(ctx, "the dedications of domain "+tf.Get[string](d, "domain_id"))
}

func createDedication(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	l, objectID := expandLevel(d)
	owner := api.Params{"domainid": tf.Get[string](d, "domain_id")}
	if name := tf.Get[string](d, "account"); name != "" {
		account, err := findAccount(ctx, m.Client, name, owner["domainid"])
		if err != nil {
			return err
		}
		owner["account"] = account.Name
	}
	unlock, err := lockDedications(ctx, d, m.Client)
	if err != nil {
		return err
	}
	defer unlock()
	return api.FinishOrUndo(ctx, func(ctx context.Context) error {
		// The job's result has another shape at each level, so the dedication is taken from the list.
		refusal := m.Client.Exec(ctx, l.request("dedicate", objectID).With(owner))
		if refusal != nil && !api.Refused(refusal, 0, "is already dedicated") {
			return refusal
		}
		found, err := l.lister().List(ctx, m.Client, api.Params{l.object.Noun + "id": objectID})
		if refusal == nil && len(found) > 0 {
			d.SetId(found[0].ID)
			return nil
		}
		if refusal != nil && len(found) == 0 {
			return refusal
		}
		return fmt.Errorf("%w\n\nTo manage the existing dedication here, import it, with this resource's name for "+
			"NAME:\n\n  terraform import cloudstack_dedication.NAME %s",
			cmp.Or(refusal, err, errors.New("the new dedication is not listed")), objectID)
	}, nil)
}

func readDedication(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	l, _ := expandLevel(d)
	found, err := l.lister().Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	var owner lookup.Ref
	if found.AccountID != "" {
		account, err := accounts.Get(ctx, m.Client, found.AccountID)
		if err != nil {
			return err
		}
		owner = lookup.Ref{ID: account.Id, Name: account.Name}
	}
	return tf.Set(d, tf.Merge(tf.FlattenReference(d, "account", owner), tf.Values{
		l.argument(): found.objectID(), "domain_id": found.DomainID, "affinity_group_id": found.AffinityGroupID,
	}))
}

func deleteDedication(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	unlock, err := lockDedications(ctx, d, m.Client)
	if err != nil {
		return err
	}
	defer unlock()
	// The server releases by the object, which may have been dedicated to someone else since.
	l, objectID := expandLevel(d)
	if _, err := l.lister().Get(ctx, m.Client, d.Id()); err != nil {
		return err
	}
	release := l.request("releaseDedicated", objectID)
	if l.title != "Zone" {
		return m.Client.Exec(ctx, release)
	}
	zone, err := zones.Get(ctx, m.Client, objectID)
	if err != nil {
		return err
	}
	// The release of a zone also clears its network domain.
	return api.FinishOrUndo(ctx, func(ctx context.Context) error {
		if err := m.Client.Exec(ctx, release); err != nil || zone.Domain == "" {
			return err
		}
		restore := byID("updateZone", objectID).With(api.Params{"domain": zone.Domain}).Repeatable()
		if err := m.Client.Exec(ctx, restore); err != nil {
			return tf.SideLoss(fmt.Errorf("CloudStack clears the network domain of a zone when its dedication ends, "+
				"and it could not be put back: %w\n\nSet the network domain of the zone %q to %q again",
				err, zone.Name, zone.Domain))
		}
		return nil
	}, nil)
}

func importDedication(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	const forms = "The accepted forms are the ID of the dedication or of its object, zone/NAME, pod/NAME, " +
		"cluster/NAME and host/NAME"
	noun, name, named := strings.Cut(strings.TrimSpace(d.Id()), "/")
	for _, l := range levels {
		id := strings.ToLower(noun)
		if named {
			if id != l.object.Noun {
				continue
			}
			var err error
			if id, err = lookup.ID(ctx, m.Client, l.object, name, nil); err != nil {
				return fmt.Errorf("cannot import %q: %w. %s", d.Id(), err, forms)
			}
		}
		all, err := l.lister().ListOnce(ctx, m.Client, nil)
		if err != nil {
			return err
		}
		for _, found := range all {
			if found.ID == id || found.objectID() == id {
				d.SetId(found.ID)
				return tf.Set(d, tf.Values{l.argument(): found.objectID()})
			}
		}
	}
	return fmt.Errorf("cannot import %q: there is no such dedication. %s", d.Id(), forms)
}
