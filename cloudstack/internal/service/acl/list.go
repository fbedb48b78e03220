// Package acl holds network ACLs: the lists, and the two resources that fill them with rules.
package acl

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/rulelist"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const defaultTimeout = 20 * time.Minute

var (
	aclLists = api.ListerOf[cloudstack.NetworkACLList](kinds.ACLList)
	aclItems = api.ListerOf[cloudstack.NetworkACL](kinds.ACLRule)
	vpcs     = api.ListerOf[cloudstack.VPC](kinds.VPC)
)

// List is the cloudstack_network_acl resource.
func List() *schema.Resource {
	return tf.Resource{
		Description: "An access control list (ACL) filters the traffic of the tiers of a VPC. " +
			"A `cloudstack_network` uses the list through its `acl_id`. Deleting the list also deletes its rules.\n\n" +
			howToChoose,
		Schema: tf.Merge(tf.ProjectSchema(), tf.Schema{
			"name": tf.RequiredText("The name of the list."),
			"description": {
				Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.Check(descriptionProblem),
				Description: "A description of the list. If you leave it out, a new list gets its name as its " +
					"description. CloudStack cannot remove a description.",
			},
			"vpc_id": rulelist.ParentSchema("VPC", "cloudstack_vpc"),
		}),
		Kind:   kinds.ACLList,
		Needs:  []tf.Need{tf.ProjectNeed, {Path: "vpc_id", Kind: kinds.VPC, Ownership: tf.SameOwner}},
		Create: createList, Read: readList, Update: updateList, Delete: deleteList,
		Import: tf.Import(kinds.ACLList), Timeout: defaultTimeout,
		List: tf.Listing{Keep: []tf.RowTest{tf.Unless("vpcid", "")}, Note: "Global ACL lists are left out."},
	}.Build()
}

const howToChoose = "Two resources can hold the rules of a list. Choose `cloudstack_network_acl_ruleset` if you " +
	"want to give every rule a number. Its plans show only the rules that change, so it suits long lists. " +
	"Choose `cloudstack_network_acl_rule` if the order of the blocks should decide, or if one block should hold " +
	"several ports. Terraform compares its blocks by position, so a plan that adds or removes a block in the middle " +
	"also shows the blocks below it, although the apply leaves them alone."

// descriptionProblem also refuses a blank text, which the server's updates ignore.
func descriptionProblem(text string) string {
	if strings.TrimSpace(text) == "" {
		return "holds only white space, which CloudStack ignores. Leave it out"
	}
	return tf.TextProblem(text, tf.MaxText)
}

func createList(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	// The list takes its owner from the VPC, so this only refuses a project that contradicts it.
	if _, err := m.Owner(ctx, d); err != nil {
		return err
	}
	name := tf.Get[string](d, "name")
	p := api.SDK.NetworkACL.NewCreateNetworkACLListParams(name, tf.Get[string](d, "vpc_id"))
	p.SetDescription(cmp.Or(tf.Get[string](d, "description"), name))
	_, err := tf.Create(ctx, d, m, api.Creation[cloudstack.NetworkACLList]{
		Kind: aclLists, Request: api.Build(api.SDK.NetworkACL.CreateNetworkACLList, p), Async: true,
	})
	return err
}

// getList returns a list and its VPC. The VPC is blank for a global list.
func getList(
	ctx context.Context, c *api.Client, id, projectID string,
) (*cloudstack.NetworkACLList, *cloudstack.VPC, error) {
	list, err := aclLists.GetIn(ctx, c, id, projectID)
	if err != nil || list.Vpcid == "" {
		return list, &cloudstack.VPC{}, err
	}
	vpc, err := vpcs.GetIn(ctx, c, list.Vpcid, projectID)
	return list, vpc, err
}

func readList(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	list, vpc, err := getList(ctx, m.Client, d.Id(), tf.Get[string](d, "project_id"))
	if err != nil {
		return err
	}
	if list.Vpcid == "" {
		return fmt.Errorf("the ACL list %q is global, and this resource manages those of a VPC. "+
			"Give its ID to acl_id directly", list.Name)
	}
	values := tf.Values{"name": list.Name, "description": list.Description, "vpc_id": list.Vpcid}
	return tf.Set(d, tf.Merge(values, tf.FlattenReference(d, "project", projectOf(vpc))))
}

func projectOf(vpc *cloudstack.VPC) lookup.Ref {
	return lookup.Ref{ID: vpc.Projectid, Name: vpc.Project}
}

func updateList(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if !d.HasChanges("name", "description") {
		return nil
	}
	p := api.SDK.NetworkACL.NewUpdateNetworkACLListParams(d.Id())
	p.SetName(tf.Get[string](d, "name"))
	tf.SetGiven(p.SetDescription, tf.Get[string](d, "description"))
	return m.Client.Exec(ctx, api.Build(api.SDK.NetworkACL.UpdateNetworkACLList, p))
}

func deleteList(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.NetworkACL.NewDeleteNetworkACLListParams(d.Id())
	err := m.Client.Exec(ctx, api.Build(api.SDK.NetworkACL.DeleteNetworkACLList, p))
	if api.Refused(err, 0, "private gateway(s)") {
		return fmt.Errorf("the ACL list is still used by a private gateway. Give that gateway another acl_id first; "+
			"to do both in one apply, set create_before_destroy on the list. The server said: %w", err)
	}
	if !api.Refused(err, 0, "still associated") {
		return err
	}
	list, vpc, unread := getList(ctx, m.Client, d.Id(), tf.Get[string](d, "project_id"))
	if unread != nil {
		return err
	}
	var tiers []string
	for _, tier := range vpc.Network {
		if tier.Aclid == list.Id {
			tiers = append(tiers, fmt.Sprintf("%s (%s)", tier.Name, tier.Id))
		}
	}
	return fmt.Errorf("the ACL list %q is still used by these tiers: %s. Give them another acl_id first; "+
		"to do both in one apply, set create_before_destroy on the list. The server said: %w",
		list.Name, tf.Enumerate(tiers), err)
}
