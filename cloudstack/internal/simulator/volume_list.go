package simulator

import (
	"cmp"
	"fmt"
	"slices"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

type volumeReply struct {
	ID                      string     `json:"id"`
	Name                    string     `json:"name"`
	ZoneID                  string     `json:"zoneid"`
	ZoneName                string     `json:"zonename"`
	Type                    string     `json:"type"`
	ProvisioningType        string     `json:"provisioningtype"`
	Size                    int64      `json:"size"`
	MinIOPS                 *int64     `json:"miniops,omitempty"`
	MaxIOPS                 *int64     `json:"maxiops,omitempty"`
	Created                 string     `json:"created"`
	State                   string     `json:"state"`
	StorageType             string     `json:"storagetype,omitempty"`
	Hypervisor              string     `json:"hypervisor,omitempty"`
	Destroyed               bool       `json:"destroyed"`
	IsExtractable           bool       `json:"isextractable"`
	Display                 *bool      `json:"displayvolume,omitempty"`
	QuiesceVM               bool       `json:"quiescevm"`
	SupportsStorageSnapshot bool       `json:"supportsstoragesnapshot"`
	DeleteProtection        bool       `json:"deleteprotection"`
	Tags                    []tagReply `json:"tags"`
	HasAnnotations          bool       `json:"hasannotations"`
	// The result of a job shows that job as pending.
	JobID     string `json:"jobid,omitempty"`
	JobStatus *int   `json:"jobstatus,omitempty"`
	ownerFields
	volumeOrigin
	volumeAttachment
	volumePlace
}

type volumeOrigin struct {
	isoFields
	TemplateID                 string `json:"templateid,omitempty"`
	TemplateName               string `json:"templatename,omitempty"`
	TemplateDisplayText        string `json:"templatedisplaytext,omitempty"`
	DiskOfferingID             string `json:"diskofferingid,omitempty"`
	DiskOfferingName           string `json:"diskofferingname,omitempty"`
	DiskOfferingDisplayText    string `json:"diskofferingdisplaytext,omitempty"`
	ServiceOfferingID          string `json:"serviceofferingid,omitempty"`
	ServiceOfferingName        string `json:"serviceofferingname,omitempty"`
	ServiceOfferingDisplayText string `json:"serviceofferingdisplaytext,omitempty"`
}

type volumeAttachment struct {
	DeviceID      *int64 `json:"deviceid,omitempty"`
	InstanceID    string `json:"virtualmachineid,omitempty"`
	VMName        string `json:"vmname,omitempty"`
	VMDisplayName string `json:"vmdisplayname,omitempty"`
	VMState       string `json:"vmstate,omitempty"`
	VMType        string `json:"vmtype,omitempty"`
	Attached      string `json:"attached,omitempty"`
}

// volumePlace is for the root admin only.
type volumePlace struct {
	Storage     string `json:"storage,omitempty"`
	StorageID   string `json:"storageid,omitempty"`
	Path        string `json:"path,omitempty"`
	ClusterID   string `json:"clusterid,omitempty"`
	ClusterName string `json:"clustername,omitempty"`
	PodID       string `json:"podid,omitempty"`
	PodName     string `json:"podname,omitempty"`
}

func (v *volume) origin() (r volumeOrigin) {
	if t := cmp.Or(v.template, v.restoredImage); t != nil && t.isISO() {
		r.isoFields = t.isoFields()
	} else if t != nil {
		r.TemplateID, r.TemplateName, r.TemplateDisplayText = t.ID, t.name, t.displayText
	}
	if o := v.offering; o.computeOnly {
		// The ID is a row number, and the disk offering's at that.
		r.ServiceOfferingID, r.ServiceOfferingName, r.ServiceOfferingDisplayText = fmt.Sprint(o.Num), o.name,
			o.displayText
	} else {
		r.DiskOfferingID, r.DiskOfferingName, r.DiskOfferingDisplayText = o.ID, o.name, o.displayText
	}
	return r
}

func (c *call) volumeReply(v *volume) volumeReply {
	r := volumeReply{
		ID: v.ID, Name: v.name, ZoneID: v.zone.ID, ZoneName: v.zone.name, Type: v.kind(),
		ProvisioningType: v.offering.provisioningType,
		Size:             v.size, MinIOPS: v.minIOPS, MaxIOPS: v.maxIOPS, Created: date(v.Created), State: v.state,
		Destroyed:        v.state == volumeDestroyed,
		IsExtractable:    !v.isRoot() || v.template.extractable || v.template.isISO(),
		DeleteProtection: v.deleteProtection,
		Tags:             tagReplies("Volume", v), ownerFields: v.ownerFields(), volumeOrigin: v.origin(),
	}
	if vm := v.instance; vm != nil {
		r.volumeAttachment = volumeAttachment{
			&v.deviceID, vm.ID, vm.name, cmp.Or(vm.displayName, vm.name), vm.state, "User", "",
		}
		if !v.attached.IsZero() {
			r.Attached = date(v.attached)
		}
	}
	if !c.isRoot() {
		return r
	}
	r.Display, r.Hypervisor, r.StorageType = new(!v.hidden), "None", v.offering.storageType
	if pool := v.pool; pool != nil {
		at := pool.place()
		r.Hypervisor = pool.hypervisor.name
		r.volumePlace = volumePlace{pool.name, pool.ID, v.path, at.ClusterID, at.ClusterName, at.PodID, at.PodName}
	}
	return r
}

// volumeResult is the result of a job on the volume.
func (c *call) volumeResult(v *volume) reply { return one("volume", c.volumeInJob(v)) }

func (c *call) volumeInJob(v *volume) volumeReply {
	r := c.volumeReply(v)
	r.JobID, r.JobStatus = c.JobID, new(engine.JobPending)
	return r
}

func listVolumes(c *call, p struct {
	scopeParams
	ID                *volume
	IDs               []*volume     `param:",since"`
	Instance          *instance     `param:"virtualmachineid"`
	Zone              *zone         `param:"zoneid"`
	Offering          *diskOffering `param:"diskofferingid,since"`
	Pool              *storagePool  `param:"storageid,admin"`
	Name, Type, State *string
	Keyword           string
	Display           *bool `param:"displayvolume,admin"`
	Tags              paramMap
}) (reply, error) {
	if p.ID != nil && len(p.IDs) > 0 {
		return reply{}, invalid("Specify either id or ids but not both parameters")
	}
	visible, err := c.scope(p.scopeParams, p.ID != nil)
	if err != nil {
		return reply{}, err
	}
	keyword := like(p.Keyword)
	rows := narrow(c, p.ID, func(v *volume) bool {
		return visible(v.account) && (len(p.IDs) == 0 || slices.Contains(p.IDs, v)) && is(p.Instance, v.instance) &&
			is(p.Zone, v.zone) && is(p.Pool, v.pool) &&
			is(p.Offering, v.offering) && nameIs(p.Name, v.name) && nameIs(p.Type, v.kind()) &&
			nameIs(p.State, v.state) &&
			keyword(v.name, v.kind(), v.state) && v.hasAnyTag(p.Tags) && v.hidden != valueOr(p.Display, true)
	})
	slices.Reverse(rows)
	return page(c, "volume", rows, c.volumeReply), nil
}
