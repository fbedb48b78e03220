package main

import (
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func TestAPageSaysWhatTheSchemaImplies(t *testing.T) {
	count := &schema.Schema{Type: schema.TypeInt, Optional: true, ForceNew: true, Default: 1, Description: "GPUs."}
	p := newPage("cloudstack_thing", "Resource", "Things", tf.Resource{
		Description: "A `thing`. It lasts.",
		Schema: tf.Schema{
			"zone":  {Type: schema.TypeString, Required: true, ForceNew: true, Description: "Zone."},
			"state": {Type: schema.TypeString, Optional: true, Sensitive: true, Default: "On", Description: "State."},
			"gpu": {
				Type: schema.TypeList, Optional: true, MaxItems: 1, Description: "GPU.",
				Elem: &schema.Resource{Schema: tf.Schema{"count": count}},
			},
		},
		Since:       map[string]api.Release{"": "4.19", "gpu": "4.21", "state=Off": "4.20"},
		ChangeSince: map[string]api.Release{"state": "4.22"},
		Timeout:     5 * time.Minute,
	}.Build())
	assert.Equal(t, page{
		Name: "cloudstack_thing", Title: "Resource", Subcategory: "Things", Release: "4.19",
		Summary: "A thing.", Description: "A `thing`. It lasts.",
		Required: []string{"- `zone` (string) Zone. **Changing it replaces the resource.**"},
		Optional: []string{
			"- `gpu` (one block) GPU. It needs CloudStack 4.21 or later.",
			"  - `count` (number, optional) GPUs. The default is `1`. **Changing it replaces the resource.**",
			"- `state` (string, sensitive) State. The default is `\"On\"`. The value `Off` needs CloudStack 4.20 or " +
				"later. " +
				"Changing it needs CloudStack 4.22 or later.",
		},
		Attributes: []string{"- `id` (string) ID of the resource."},
		Operations: "`create` and `delete`", Minutes: 5,
	}, p)
}

func TestAListPageHasTheArgumentsThatTheTypeImplies(t *testing.T) {
	p := newListPage("cloudstack_thing", "Things", tf.Resource{
		Kind: kinds.Volume, Schema: tf.Schema{"name": tf.RequiredText("Name.")},
		List: tf.Listing{Note: "Root disks are left out."},
	}.Build())
	assert.Contains(t, p.Description, "`cloudstack_thing` can import. Root disks are left out.")
	assert.Contains(t, p.Example, `project = "research"`)
	assert.Regexp(t, "(?s)^- `filter`.*\n- `name`.*\n- `project`[^\n]*$", strings.Join(p.Optional, "\n"))
}

func TestAnIgnoredChangeIsNotSaidToReplace(t *testing.T) {
	assert.Empty(t, facts(tf.Resource{}, "a",
		&schema.Schema{Optional: true, ForceNew: true, DiffSuppressFunc: tf.AfterCreation}))
	assert.Empty(t, facts(tf.Resource{}, "a",
		&schema.Schema{Optional: true, ForceNew: true, Description: "ID. " + tf.KeptOnChange}))
}
