package offering

import (
	"context"
	"fmt"
	"maps"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Fixed is cloudstack_service_offering_fixed.
func Fixed() *schema.Resource {
	return sized(kindFixed, "A service offering with a fixed number of CPUs and amount of memory, and optionally GPUs.")
}

// Constrained is cloudstack_service_offering_constrained.
func Constrained() *schema.Resource {
	return sized(kindConstrained, "A service offering whose instances choose their CPUs and memory within bounds, optionally with GPUs.")
}

// Unconstrained is cloudstack_service_offering_unconstrained.
func Unconstrained() *schema.Resource {
	return sized(kindUnconstrained, "A service offering whose instances choose any CPUs, speed and memory, optionally with GPUs.")
}

// Service is cloudstack_service_offering, the older type that covers all three kinds with fewer arguments.
func Service() *schema.Resource {
	return serviceResource{schema: anyKindSchema()}.resource("A service offering of any kind, optionally with GPUs. " +
		"The `_fixed`, `_constrained` and `_unconstrained` types have more arguments; this one leaves what it lacks as it is.").Build()
}

func sized(k kind, description string) *schema.Resource {
	r := serviceResource{kind: k, schema: tf.Merge(commonSchema(), sizeSchema(k))}.resource(description +
		" Names, tags, zones, domains, `purge_resources` and `state` change in place; any other change replaces the offering, " +
		"and its instances keep the old one.")
	r.Validate = warnOfIgnored
	r.Upgraders = []schema.StateUpgrader{objectsToBlocks()}
	return r.Build()
}

// serviceResource is any of the four types. They share expand and flatten, and differ in which attributes they have.
type serviceResource struct {
	kind   kind // "" for the type that takes any
	schema tf.Schema
}

func (r serviceResource) resource(description string) tf.Resource {
	trackIgnored(r.schema)
	return tf.Resource{
		Description: description, Schema: r.schema,
		Create: r.create, Read: r.read, Update: r.update, Delete: deleteService, Import: r.importState, Plan: r.plan,
	}
}

func (r serviceResource) create(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	name, k := tf.Get[string](d, "name"), r.kindIn(tf.ConfigOf(d))
	policy, err := expandPolicy(ctx, m.Client, d)
	if err != nil {
		return err
	}
	created, err := api.Creation[serviceOffering]{
		Kind: serviceOfferings, Request: expandService(d, k).With(policy), Name: name,
		Filters: api.Params{"name": name, "state": stateActive, "issystem": fmt.Sprint(tf.Get[bool](d, "is_system")), "isrecursive": "true"},
		// One without a GPU may be ours, from a server that ignored it. One with another GPU is someone else's.
		Matches: func(o *serviceOffering) bool {
			return o.Name == name && sizeMatches(d, k, o) && (o.Vgpuprofileid == "" || checkGPU(d, o) == nil)
		},
		ID: func(o *serviceOffering) string { return o.Id },
	}.Run(ctx, m.Client)
	if err != nil {
		return explainUnknownProfile(d, err)
	}
	d.SetId(created.Id)
	if ignored := checkGPU(d, created); ignored != nil {
		if err := deleteService(context.WithoutCancel(ctx), d, m); err != nil {
			return fmt.Errorf("%w. Deleting the offering failed too, so it stays in the state, tainted: %w", ignored, err)
		}
		d.SetId("")
		return fmt.Errorf("%w. The offering was deleted again", ignored)
	}
	// The server makes every offering active, and fills an empty display text with the name.
	if text := expandDisplayText(d); text != created.Displaytext || expandState(d) != stateActive {
		if err := updateService(ctx, d, m, created, api.Params{"displaytext": text, "state": expandState(d)}); err != nil {
			return err
		}
	}
	return r.set(d, tf.Values{"disk_offering_linked": tf.Get[string](d, "disk_offering_id") != ""})
}

func (r serviceResource) read(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	o, err := getServiceOffering(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	values := flattenService(o)
	if r.schema[policyKey] != nil {
		maps.Copy(values, flattenPolicy(ctx, m.Client, d, o.Vspherestoragepolicy, o.Zoneid))
	}
	if values["domain_ids"], err = keepCoveredDomains(ctx, m.Client, d, o.Domainid); err != nil {
		return err
	}
	if err := flattenLink(ctx, m.Client, d, o, values); err != nil {
		return err
	}
	keepWrittenForms(d, values)
	keepDiscarded(ctx, d, o, values)
	return r.set(d, values)
}

// set stores the values that this type has attributes for.
func (r serviceResource) set(d *schema.ResourceData, values tf.Values) error {
	maps.DeleteFunc(values, func(name string, _ any) bool { return r.schema[name] == nil })
	return tf.Set(d, values)
}

func (r serviceResource) update(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	current, err := getServiceOffering(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	changes := expandSharedChanges(d)
	if d.HasChange("host_tags") {
		changes["hosttags"] = expandTagList(tf.Get[string](d, "host_tags"))
	}
	if d.HasChanges(storageTagPaths...) {
		if err := refuseSharedEdit(ctx, m.Client, current); err != nil {
			return err
		}
		changes["storagetags"] = expandTagList(wantedStorageTags(tf.ConfigOf(d)))
	}
	return updateService(ctx, d, m, current, changes)
}

// updateService always sends the name, without which a change of storage tags fails halfway, and purgeresources,
// which is otherwise turned off.
func updateService(ctx context.Context, d *schema.ResourceData, m *tf.Meta, current *serviceOffering, changes api.Params) error {
	p := api.SDK.ServiceOffering.NewUpdateServiceOfferingParams(d.Id())
	p.SetName(tf.Get[string](d, "name"))
	p.SetPurgeresources(current.Purgeresources)
	if d.HasChange("purge_resources") {
		p.SetPurgeresources(tf.Get[bool](d, "purge_resources"))
	}
	return m.Client.Exec(ctx, api.Build(api.SDK.ServiceOffering.UpdateServiceOffering, p).With(changes))
}

func deleteService(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	err := m.Client.Exec(ctx, api.Build(api.SDK.ServiceOffering.DeleteServiceOffering, api.SDK.ServiceOffering.NewDeleteServiceOfferingParams(d.Id())))
	if api.Refused(err, api.CodeInvalid, "unable to find service offering") {
		return tf.ErrGone
	}
	return err
}

func (r serviceResource) importState(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if err := importByName(kinds.ServiceOffering, api.Params{"issystem": "true"})(ctx, d, m); err != nil {
		return err
	}
	o, err := getServiceOffering(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	if actual := kindOf(o); r.kind != "" && actual != r.kind {
		return fmt.Errorf("offering %q is %s, not %s. Import it into a cloudstack_service_offering_%s", o.Name, actual, r.kind, actual)
	}
	// Read finds out whether the disk offering is a real one.
	return r.set(d, tf.Values{"disk_offering_id": o.Diskofferingid})
}
