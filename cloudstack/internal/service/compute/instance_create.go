package compute

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/capacity"
	"terraform-provider-cloudstack/cloudstack/internal/gputurn"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// A deployment is an instance to create, with every name resolved.
type deployment struct {
	owner   api.Params
	need    capacity.Need
	request api.Request
}

// createInstance deploys the instance stopped and then starts it. A deploy that starts it too would leave a failure in
// state Error, where a plain user can neither rename nor remove it, and so could never use its name again.
func createInstance(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	plan, err := expandDeployment(ctx, d, m)
	if err != nil {
		return err
	}
	if err := tf.Set(d, tf.Values{"fixed_address": asksForAddress(tf.ConfigOf(d))}); err != nil {
		return err
	}
	vm, err := plan.deploy(ctx, d, m)
	if err != nil {
		return err
	}
	if wantsRunning(d, tf.Get[bool](d, "start_vm")) {
		_, result, err := gputurn.Run(ctx, m.Client, gpuPoolOf(vm), startRequest(d.Id(), expandPlacement(d)))
		if err != nil {
			return explainStart(ctx, m.Client, d, err, plan.need)
		}
		if err := keepPassword(d, result); err != nil {
			return err
		}
	}
	if !tf.Get[bool](d, "delete_protection") {
		return nil
	}
	// A deploy ignores this. It comes last so that an instance that failed to start can be replaced.
	return protect(ctx, d, m.Client)
}

func protect(ctx context.Context, d *schema.ResourceData, c *api.Client) error {
	vm, err := liveInstance(ctx, c, d.Id(), "")
	if err != nil {
		return err
	}
	if err := sendUpdate(ctx, c, vm, ownUserData(d, vm), api.Params{"deleteprotection": "true"}); err != nil {
		return err
	}
	if vm, err = liveInstance(ctx, c, d.Id(), ""); err != nil || vm.Deleteprotection {
		return err
	}
	return notKept(vm, []string{"delete_protection"})
}

func (plan deployment) deploy(ctx context.Context, d *schema.ResourceData, m *tf.Meta) (*instance, error) {
	c, config := m.Client, tf.ConfigOf(d)
	properties := slices.Collect(maps.Values(expandProperties(config)))
	ctx = api.WithSecrets(ctx, append(properties, writtenUserData(config))...)
	networkIDs := []string{config.String("network_id")}
	for _, block := range config.Items("network_interface") {
		networkIDs = append(networkIDs, block.String("network_id"))
	}
	creation := api.Creation[instance]{Kind: instances, Request: plan.request, Async: true}
	vm, err := tf.Create(ctx, d, m, creation)
	if isNameTaken(err) && reclaimName(ctx, c, config.String("name"), plan.owner, networkIDs) {
		vm, err = tf.Create(ctx, d, m, creation)
	}
	if api.Refused(err, api.CodeInvalid, "Not all specified keypairs exist") {
		return nil, errors.Join(err, checkKeyPairs(ctx, c, config, plan.owner))
	}
	if err != nil {
		return nil, explainDeploy(err)
	}
	sent := func(paths ...string) bool { return paths[0] != "delete_protection" }
	return vm, errors.Join(notKept(vm, dropped(config, vm, sent)),
		checkRootKept(ctx, c, vm, config.Int("root_disk_size")))
}

func explainDeploy(err error) error {
	switch {
	case isNameTaken(err):
		return fmt.Errorf("%w\n\nOtherwise choose another name. A destroyed instance keeps its name until an admin "+
			"expunges it", err)
	case api.Refused(err, 0, "Unable to acquire Guest IP"):
		return fmt.Errorf("%w. The address is taken or outside the network, or the network is full. A destroyed "+
			"instance keeps its addresses until it is expunged", err)
	}
	return explainOpaque(err, "an address is taken or outside its network, or the template denies user data")
}

func expandDeployment(ctx context.Context, d *schema.ResourceData, m *tf.Meta) (deployment, error) {
	resolved, err := m.Owner(ctx, d)
	if err != nil {
		return deployment{}, err
	}
	owner := resolved.Params()
	zoneID, err := lookup.ID(ctx, m.Client, kinds.Zone, tf.Get[string](d, "zone"), nil)
	if err != nil {
		return deployment{}, err
	}
	templateID, err := imageID(ctx, m.Client, tf.ConfigOf(d), owner.With(api.Params{"zoneid": zoneID}))
	if err != nil {
		return deployment{}, err
	}
	o, err := resolveOffering(ctx, m.Client, d, zoneID)
	if err != nil {
		return deployment{}, err
	}
	params, err := expandEquipment(ctx, m.Client, d, o, owner)
	p := api.SDK.VirtualMachine.NewDeployVirtualMachineParams(o.Id, templateID, zoneID)
	p.SetStartvm(false)
	return deployment{
		owner: owner, need: capacity.Need{OfferingID: o.Id, ZoneID: zoneID},
		request: api.Build(api.SDK.VirtualMachine.DeployVirtualMachine, p).With(owner).With(params),
	}, err
}

// expandEquipment returns the optional parameters of a deploy.
func expandEquipment(
	ctx context.Context, c *api.Client, d *schema.ResourceData, o *offering, owner api.Params,
) (api.Params, error) {
	config := tf.ConfigOf(d)
	fitted, err := fitSize(o, expandSize(d), size{})
	if err != nil {
		return nil, err
	}
	params, err := expandDisks(ctx, c, config, o)
	if err != nil {
		return nil, err
	}
	params = expandISO(config, params)
	for _, kind := range []groupKind{affinityGroups, securityGroups} {
		groups, err := kind.expand(ctx, c, config, owner)
		if err != nil {
			return nil, err
		}
		params = params.With(api.WithoutEmpty(groups))
	}
	labels := api.Params{
		"name": config.String("name"), "displayname": config.String("display_name"), "group": config.String("group"),
	}
	userData := expandUserData(config, writtenUserData(config))
	return tf.Merge(params, api.WithoutEmpty(labels), expandNetworks(config), expandDetails(config),
		detailParams(fitted.details(o)), userData, keyPairParams(expandKeyPairs(config))), nil
}
