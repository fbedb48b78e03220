package network

import (
	"cmp"
	"context"
	"fmt"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/rulelist"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// List is cloudstack_network_acl.
func List() *schema.Resource {
	description := textSchema("Description. Defaults to the name; CloudStack cannot clear it.")
	description.ValidateDiagFunc = tf.Check(descriptionProblem)
	return tf.Resource{
		Description: "An access control list for the tiers of a VPC. A `cloudstack_network` uses it through `acl_id`, and " +
			"`cloudstack_network_acl_rule` or `cloudstack_network_acl_ruleset` fills it. Deleting it deletes its rules.",
		Schema: tf.Merge(tf.ProjectSchema(), tf.Schema{
			"name":        tf.RequiredText("Name of the list."),
			"description": description,
			"vpc_id":      rulelist.ParentSchema("VPC", "cloudstack_vpc"),
		}),
		Create: createACL, Read: readACL, Update: updateACL, Delete: deleteACL,
		Import: tf.Import(aclLists.Kind), Timeout: defaultTimeout,
	}.Build()
}

func createACL(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	parent, err := vpcs.Get(ctx, m.Client, tf.Get[string](d, "vpc_id"))
	if err != nil {
		return fmt.Errorf("vpc_id: %w", err)
	}
	if err := tf.CheckInheritedProject(d, projectOfVPC(parent), "vpc_id"); err != nil {
		return err
	}
	name := tf.Get[string](d, "name")
	p := api.SDK.NetworkACL.NewCreateNetworkACLListParams(name, parent.Id)
	p.SetDescription(cmp.Or(tf.Get[string](d, "description"), name))
	id, err := m.Client.RunCreateJob(ctx, api.Build(api.SDK.NetworkACL.CreateNetworkACLList, p), aclLists.Key)
	d.SetId(id)
	return err
}

// getACL returns a list and its VPC, which is blank for a global list.
func getACL(ctx context.Context, c *api.Client, id, projectID string) (*cloudstack.NetworkACLList, *cloudstack.VPC, error) {
	list, err := aclLists.GetIn(ctx, c, id, projectID)
	if err != nil || list.Vpcid == "" {
		return list, &cloudstack.VPC{}, err
	}
	parent, err := vpcs.GetIn(ctx, c, list.Vpcid, projectID)
	return list, parent, err
}

func readACL(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	list, parent, err := getACL(ctx, m.Client, d.Id(), tf.Get[string](d, "project_id"))
	if err != nil {
		return err
	}
	if list.Vpcid == "" {
		return fmt.Errorf("the ACL list %q is global, and this resource manages those of a VPC. Give its ID to acl_id directly", list.Name)
	}
	return tf.Set(d, tf.Merge(tf.Values{"name": list.Name, "description": list.Description, "vpc_id": list.Vpcid}, flattenProject(d, parent)))
}

func updateACL(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if !d.HasChanges("name", "description") {
		return nil
	}
	p := api.SDK.NetworkACL.NewUpdateNetworkACLListParams(d.Id())
	setChanged(d, "name", p.SetName)
	setChanged(d, "description", p.SetDescription)
	_, err := m.Client.RunJob(ctx, api.Build(api.SDK.NetworkACL.UpdateNetworkACLList, p))
	return err
}

func deleteACL(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	err := remove(ctx, d, m, aclLists, api.Build(api.SDK.NetworkACL.DeleteNetworkACLList, api.SDK.NetworkACL.NewDeleteNetworkACLListParams(d.Id())))
	if !api.Refused(err, 0, "still associated") {
		return err
	}
	list, parent, unread := getACL(ctx, m.Client, d.Id(), tf.Get[string](d, "project_id"))
	if unread != nil {
		return err
	}
	return fmt.Errorf("the ACL list %q is still used by these tiers: %s. Give them another acl_id first; to do both in one apply, "+
		"set create_before_destroy on the list. The server said: %w", list.Name, tierNames(parent, func(n *network) bool { return n.Aclid == list.Id }), err)
}
