package simulator

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTagsAreAllOrNothing(t *testing.T) {
	c := newTestClient(t, Options{})
	zone, small := c.column("id", "listZones")[0], c.column("id", "listDiskOfferings", "name=Small")[0]
	a, b := c.create("createVolume", "zoneid="+zone, "diskofferingid="+small), c.create("createVolume", "zoneid="+zone,
		"diskofferingid="+small)
	tag := []string{"resourcetype=volume", "tags[0].key=ENV", "tags[0].value=Prod"}
	c.call("createTags", "resourceids="+b, "resourcetype=Volume", "tags[0].key=env", "tags[0].value=prod")

	c.refused(530, "already on", "createTags", append(tag, "resourceids="+a+","+b)...)
	c.refused(431, "Unable to find resource by uuid", "createTags", append(tag, "resourceids="+a+","+zone)...)
	c.refused(431, "doesn't support resource tags", "createTags", "resourceids="+zone, "resourcetype=Zone", tag[1],
		tag[2])
	c.refused(530, "Failed to delete tags", "deleteTags", "resourceids="+b, tag[0], tag[1], "tags[0].value=test")
	user := c.as("u", "User", "")
	user.refused(530, "permission", "deleteTags", append(tag, "resourceids="+b)...)
	assert.Empty(t, user.rows("listTags", "listall=true"))
	assert.Equal(t, []string{b}, c.column("resourceid", "listTags"))

	c.call("deleteTags", append(tag, "resourceids="+b)...)
	assert.Empty(t, c.rows("listTags"))
}

func TestTemplatesOfOtherAccounts(t *testing.T) {
	admin := newTestClient(t, Options{})
	owner, other := admin.as("owner", "User", ""), admin.as("other", "User", "")
	image := []string{
		"name=t", "url=http://192.0.2.6/t.vhd", "format=VHD", "hypervisor=Simulator", "isfeatured=true",
		"ostypeid=" + admin.column("id", "listOsTypes")[0],
	}
	owner.refused(431, "All zones", "registerTemplate", append(image, "zoneid=-1")...)
	owner.call("registerTemplate", append(image, "zoneid="+admin.column("id", "listZones")[0])...)
	id := owner.column("id", "listTemplates", "templatefilter=self")[0]

	other.refused(531, "permission", "listTemplates", "templatefilter=self", "id="+id)
	other.refused(431, "admin only", "listTemplates", "templatefilter=all")
	assert.Empty(t, admin.rows("listTemplates", "templatefilter=self", "listall=true"))
	assert.Contains(t, admin.column("id", "listTemplates", "templatefilter=all"), id)

	owner.call("updateTemplatePermissions", "id="+id, "ispublic=true")
	assert.Equal(t, []string{id}, other.column("id", "listTemplates", "templatefilter=community"))
	assert.NotContains(t, other.rows("listTemplates", "templatefilter=community")[0], "url")
}

func TestVolumesCountTowardLimits(t *testing.T) {
	user := newTestClient(t, Options{}).as("u", "User", "")
	custom := []string{"zoneid=" + user.column("id", "listZones")[0],
		"diskofferingid=" + user.column("id", "listDiskOfferings", "name=Custom")[0]}
	id := user.create("createVolume", append(custom, "size=150")...)
	user.refused(535, "primary_storage", "createVolume", append(custom, "size=51")...)
	user.refused(535, "primary_storage", "resizeVolume", "id="+id, "size=201")
	user.call("deleteVolume", "id="+id)
	user.call("createVolume", append(custom, "size=200")...)
}
