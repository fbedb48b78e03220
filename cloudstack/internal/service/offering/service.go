package offering

import (
	"context"
	"fmt"
	"maps"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/audience"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const whichType = "\n\nFour resource types make service offerings. Use `cloudstack_service_offering_fixed` if all " +
	"instances get the same CPUs and memory, `cloudstack_service_offering_constrained` if each instance chooses them " +
	"within limits, and `cloudstack_service_offering_unconstrained` if each instance may choose any. " +
	"`cloudstack_service_offering` can make all three kinds, and is for configurations that already use it." +
	"\n\nCloudStack can change only a few settings of an offering. When Terraform replaces or deletes an offering, " +
	"its instances keep the old one, and the plan says how many they are."

// Fixed is cloudstack_service_offering_fixed.
func Fixed() *schema.Resource {
	return sized(kindFixed, "A service offering with a fixed number of CPUs and a fixed amount of memory.")
}

// Constrained is cloudstack_service_offering_constrained.
func Constrained() *schema.Resource {
	return sized(kindConstrained, "A service offering whose instances choose their CPUs and memory within limits.")
}

// Unconstrained is cloudstack_service_offering_unconstrained.
func Unconstrained() *schema.Resource {
	return sized(kindUnconstrained, "A service offering whose instances choose any CPUs, CPU speed and memory.")
}

// Service is cloudstack_service_offering, the older type that covers all three kinds.
func Service() *schema.Resource {
	return serviceResource{schema: anyKindSchema()}.resource("A service offering of any kind.").Build()
}

func sized(k kind, description string) *schema.Resource {
	r := serviceResource{kind: k, schema: tf.Merge(commonSchema(), sizeSchema(k))}.resource(description)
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
		Description: description + " It can include GPUs." + whichType, Schema: r.schema,
		Kind: kinds.ServiceOffering, Since: serviceSince,
		Needs:  append(sharedNeeds(), linkNeed, tf.Need{Path: "gpu.*.vgpu_profile_id", Kind: kinds.VGPUProfile}),
		Create: r.create, Read: r.read, Update: r.update, Delete: deleteService, Import: r.importState,
		Plan: r.plan, PlanDelete: warnOfUsers(kinds.Instance, "serviceofferingid"), List: r.listing(),
	}
}

func (r serviceResource) create(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	name, k := tf.Get[string](d, "name"), r.kindIn(tf.ConfigOf(d))
	policy, err := expandPolicy(ctx, m.Client, d)
	if err != nil {
		return err
	}
	lister := serviceOfferings
	if r.kind != "" {
		lister.Resource += "_" + string(r.kind)
	}
	created, err := tf.Create(ctx, d, m, api.Creation[serviceOffering]{
		Kind: lister, Request: expandService(d, k).With(policy),
		Filters: api.Params{
			"name": name, "state": stateActive, "issystem": fmt.Sprint(tf.Get[bool](d, "is_system")),
			"isrecursive": "true",
		},
		// One without a GPU may be ours, from a server that ignored it. One with another GPU is someone else's.
		Matches: func(o *serviceOffering) bool {
			return o.Name == name && sizeMatches(d, k, o) && (o.Vgpuprofileid == "" || gpuMatches(d, o))
		},
	})
	if err != nil {
		return explainUnknownProfile(d, err)
	}
	if changes := changesAfterCreate(d, created.Displaytext); changes != nil {
		if created, err = updateService(ctx, d, m, created, changes); err != nil {
			return deleteAgain(ctx, d, m, deleteService, err)
		}
	}
	if err := checkServiceKept(d, created); err != nil {
		return deleteAgain(ctx, d, m, deleteService, err)
	}
	return r.set(d, tf.Values{linkedKey: tf.Get[string](d, linkKey) != ""})
}

func checkServiceKept(d *schema.ResourceData, o *serviceOffering) error {
	values := tf.Merge(flattenService(o), tf.Values{linkKey: o.Diskofferingid})
	keepUnreturnedDetails(d, values)
	return checkKept(d, values)
}

func (r serviceResource) read(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	o, err := getServiceOffering(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	values := flattenService(o)
	maps.Copy(values, flattenPolicy(ctx, m.Client, d, o.Vspherestoragepolicy, o.Zoneid))
	values["domain_ids"], err = audience.Domains(ctx, m.Client, tf.Strings(d, "domain_ids"), o.Domainid)
	if err != nil {
		return err
	}
	if err := r.flattenLink(ctx, m, d, o, values); err != nil {
		return err
	}
	keepWrittenForms(d, values)
	r.keepDiscarded(ctx, d, o, values)
	return r.set(d, values)
}

// set stores the values that this type has attributes for.
func (r serviceResource) set(d *schema.ResourceData, values tf.Values) error {
	maps.DeleteFunc(values, func(name string, _ any) bool { return r.schema[name] == nil })
	if root, _ := locate(values, strictnessPath); r.kind == "" {
		delete(root, "storage_type")
		delete(root, "storage_tags")
	}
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
	updated, err := updateService(ctx, d, m, current, changes)
	if err != nil {
		return err
	}
	return checkServiceKept(d, updated)
}

// updateService always sends the name, without which a change of storage tags fails halfway, and purgeresources,
// which is otherwise turned off.
func updateService(
	ctx context.Context, d *schema.ResourceData, m *tf.Meta, current *serviceOffering, changes api.Params,
) (*serviceOffering, error) {
	p := api.SDK.ServiceOffering.NewUpdateServiceOfferingParams(d.Id())
	p.SetName(tf.Get[string](d, "name"))
	p.SetPurgeresources(current.Purgeresources)
	if d.HasChange("purge_resources") {
		p.SetPurgeresources(tf.Get[bool](d, "purge_resources"))
	}
	request := api.Build(api.SDK.ServiceOffering.UpdateServiceOffering, p).With(changes).Repeatable()
	return api.Call[serviceOffering](ctx, m.Client, request, serviceOfferings.Key)
}

func deleteService(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.ServiceOffering.NewDeleteServiceOfferingParams(d.Id())
	return m.Client.Exec(ctx, api.Build(api.SDK.ServiceOffering.DeleteServiceOffering, p).Repeatable())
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
		return fmt.Errorf("offering %q is %s, not %s. Import it into a cloudstack_service_offering_%s",
			o.Name, actual, r.kind, actual)
	}
	// Read finds out whether the disk offering is a real one.
	return r.set(d, tf.Values{linkKey: o.Diskofferingid})
}
