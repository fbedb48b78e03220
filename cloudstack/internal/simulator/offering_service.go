package simulator

import (
	"cmp"
	"maps"
	"strconv"
	"strings"
)

const (
	serviceOfferingKind = "service offering"
	purgeKey            = "purge.db.entities"
)

type serviceOfferingReply struct {
	ID               string  `json:"id"`
	Name             string  `json:"name"`
	State            string  `json:"state,omitempty"`
	DisplayText      *string `json:"displaytext,omitempty"`
	CPUNumber        *int    `json:"cpunumber,omitempty"`
	CPUSpeed         *int    `json:"cpuspeed,omitempty"`
	Memory           *int    `json:"memory,omitempty"`
	Created          string  `json:"created"`
	StorageType      string  `json:"storagetype"`
	ProvisioningType string  `json:"provisioningtype"`
	OfferHA          bool    `json:"offerha"`
	LimitCPUUse      bool    `json:"limitcpuuse"`
	IsVolatile       bool    `json:"isvolatile"`
	StorageTags      *string `json:"storagetags,omitempty"`
	offeringScopeFields
	HostTags     *string `json:"hosttags,omitempty"`
	IsSystem     bool    `json:"issystem"`
	DefaultUse   bool    `json:"defaultuse"`
	SystemVMType string  `json:"systemvmtype,omitempty"`
	NetworkRate  *int    `json:"networkrate,omitempty"`
	diskQoS
	Planner         string            `json:"deploymentplanner,omitempty"`
	Details         map[string]string `json:"serviceofferingdetails,omitempty"`
	IsCustomized    bool              `json:"iscustomized"`
	RootDiskSize    int64             `json:"rootdisksize"`
	DynamicScaling  bool              `json:"dynamicscalingenabled"`
	StrictDisk      bool              `json:"diskofferingstrictness"`
	DiskID          string            `json:"diskofferingid,omitempty"`
	DiskName        *string           `json:"diskofferingname,omitempty"`
	DiskDisplayText *string           `json:"diskofferingdisplaytext,omitempty"`
	EncryptRoot     bool              `json:"encryptroot"`
	CardID          string            `json:"gpucardid,omitempty"`
	CardName        *string           `json:"gpucardname,omitempty"`
	ProfileID       string            `json:"vgpuprofileid,omitempty"`
	ProfileName     *string           `json:"vgpuprofilename,omitempty"`
	gpuDisplay
	GPUCount       *int   `json:"gpucount,omitempty"`
	GPUDisplay     *bool  `json:"gpudisplay,omitempty"`
	Purge          bool   `json:"purgeresources,omitempty"`
	LeaseDuration  int    `json:"leaseduration,omitempty"`
	LeaseAction    string `json:"leaseexpiryaction,omitempty"`
	Policy         string `json:"vspherestoragepolicy,omitempty"`
	HasAnnotations bool   `json:"hasannotations"`
}

func (c *call) serviceOfferingReply(o *serviceOffering) serviceOfferingReply {
	disk, hasGPUs := o.disk, c.AtLeast(gpuRelease)
	r := serviceOfferingReply{
		ID: o.ID, Name: o.name, State: o.stateFor(c), DisplayText: &o.displayText, Created: date(o.Created),
		CPUNumber: o.cpuNumber, CPUSpeed: o.cpuSpeed, Memory: o.memory, IsCustomized: o.customized ||
			o.cpuNumber == nil || o.memory == nil,
		OfferHA: o.offerHA, LimitCPUUse: o.limitCPU, IsVolatile: o.volatile, DynamicScaling: o.dynamicScaling,
		HostTags: o.hostTags, NetworkRate: o.networkRate, Planner: o.planner, Details: o.detailsFor(c),
		IsSystem: o.system, DefaultUse: o.defaultUse, SystemVMType: o.systemVMType,
		StorageType: disk.storageType, ProvisioningType: disk.provisioningType, StorageTags: disk.tags,
		diskQoS:      disk.diskQoS,
		RootDiskSize: disk.size, EncryptRoot: disk.encrypt, StrictDisk: o.strictDisk,
		offeringScopeFields: o.scopeFields(func(d *domain) string { return d.name }),
	}
	if hasGPUs || !disk.computeOnly {
		r.DiskID, r.DiskName, r.DiskDisplayText = disk.ID, &disk.name, &disk.displayText
	}
	if o.defaultUse && o.displayText == "" {
		r.DisplayText, r.DiskDisplayText = nil, nil
	}
	if hasGPUs {
		r.GPUCount, r.GPUDisplay = o.gpuCount, o.gpuDisplay
	}
	if v := o.profile; v != nil {
		r.CardID, r.CardName, r.ProfileID, r.ProfileName, r.gpuDisplay = v.card.ID, &v.card.name, v.ID, &v.name,
			v.gpuDisplay
	}
	if o.purge && c.isAdmin() {
		r.Details[purgeKey] = "true"
	}
	r.Purge, r.Policy = r.Details[purgeKey] == "true", c.showPolicy(&o.offering, r.Details)
	if o.leaseDuration > 0 && c.isAdmin() {
		r.Details["leaseduration"], r.Details["leaseexpiryaction"] = strconv.Itoa(o.leaseDuration), o.leaseAction
	}
	if c.settingBool("instance.lease.enabled") {
		r.LeaseDuration, r.LeaseAction = o.leaseDuration, o.leaseAction
	}
	return r
}

func (o *serviceOffering) checkExists() error {
	if o.Removed {
		return invalid("unable to find service offering %d", o.Num)
	}
	return nil
}

func updateServiceOffering(c *call, p struct {
	Offering *serviceOffering `param:"id,required"`
	offeringChangeParams
	DisplayText, StorageTags, HostTags *string
	PurgeResources                     bool     `param:",added=4.20"`
	ExternalDetails                    paramMap `param:",added=4.21"`
	CleanUpExternalDetails             bool     `param:",added=4.22"`
}) (reply, error) {
	o := p.Offering
	changed, err := p.changed(c, serviceOfferingKind, o.offering, p.DisplayText)
	if err = cmp.Or(o.checkExists(), err,
		c.checkMayTag("update", serviceOfferingKind, p.StorageTags, p.HostTags)); err != nil {
		return reply{}, err
	}
	if err := cmp.Or(c.checkUsersWithin(o, changed), o.disk.checkPoolTags(c, p.StorageTags),
		o.checkHostTags(c, p.HostTags)); err != nil {
		return reply{}, err
	}
	// The disk offering is written first, even a shared one. An update of no column of the offering's own row then
	// fails.
	o.disk.tags = updatedTags(o.disk.tags, p.StorageTags)
	if p.StorageTags != nil && cmp.Or(p.Name, p.DisplayText, p.HostTags) == nil && p.SortKey == nil && p.State == "" {
		return reply{}, failure(codeInternal, "Failed to update service offering")
	}
	o.offering, o.hostTags, o.purge = changed, updatedTags(o.hostTags, p.HostTags), p.PurgeResources
	delete(o.details, purgeKey)
	if p.CleanUpExternalDetails {
		c.replaceExternalDetails(o, nil)
	} else if p.ExternalDetails != nil {
		c.replaceExternalDetails(o, storedDetails(externalDetails(p.ExternalDetails)))
	}
	return one("serviceoffering", c.serviceOfferingReply(o)), nil
}

// replaceExternalDetails has the real server's fault: a change erases the external details of every offering.
func (s *Server) replaceExternalDetails(o *serviceOffering, details map[string]string) {
	isExternal := func(key, _ string) bool { return strings.HasPrefix(key, externalPrefix) }
	current := maps.Clone(o.details)
	maps.DeleteFunc(current, func(key, value string) bool { return !isExternal(key, value) })
	if maps.Equal(current, details) {
		return
	}
	for _, other := range all[*serviceOffering](s) {
		maps.DeleteFunc(other.details, isExternal)
	}
	if o.details == nil {
		o.details = map[string]string{}
	}
	maps.Copy(o.details, details)
}

func deleteServiceOffering(c *call, p struct {
	Offering *serviceOffering `param:"id,required"`
}) (reply, error) {
	o := p.Offering
	if o.defaultUse {
		return reply{},
			invalid("The system service offering [%s] is marked for default use and cannot be deleted", o.displayText)
	}
	if err := cmp.Or(o.checkExists(), c.checkOfferingReach("delete", serviceOfferingKind, o.domains)); err != nil {
		return reply{}, err
	}
	o.inactive = true
	return success, nil
}

func listServiceOfferings(c *call, p struct {
	ID *serviceOffering
	offeringListParams
	IsSystem                    bool
	SystemVMType                *string
	StorageType                 string `param:",added=4.19"`
	CPUNumber, Memory, CPUSpeed *int
	EncryptRoot                 *bool
	Profile                     *vgpuProfile `param:"vgpuprofileid,since,added=4.21"`
	GPUEnabled                  *bool        `param:",added=4.21"`
}) (reply, error) {
	matches, err := p.filter(c, serviceOfferingKind)
	switch {
	case err != nil:
		return reply{}, err
	case p.IsSystem && !c.isRoot():
		return reply{}, invalid("Only ROOT admins can access system offerings.")
	case sameName(p.StorageType, "local") || sameName(p.StorageType, "shared"):
		return reply{},
			internal(`Caught error: Cannot invoke ` +
				`"com.cloud.utils.db.Attribute.is(com.cloud.utils.db.Attribute$Flag)" ` +
				`because "attr" is null`)
	}
	rows := narrow(c, p.ID, func(o *serviceOffering) bool {
		return o.system == p.IsSystem && matches(&o.offering) && nameIs(p.SystemVMType, o.systemVMType) &&
			is(p.Profile, o.profile) && equals(p.GPUEnabled, o.profile != nil) &&
			equals(p.EncryptRoot, o.disk.encrypt) &&
			o.allows(p.CPUNumber, o.cpuNumber, "cpunumber") && o.allows(p.Memory, o.memory, "memory") &&
			o.allows(p.CPUSpeed, o.cpuSpeed, "cpuspeed")
	})
	return page(c, "serviceoffering", bySortKey(rows), c.serviceOfferingReply), nil
}

func listDeploymentPlanners(*call, struct{}) (reply, error) {
	type planner struct {
		Name string `json:"name"`
	}
	return listOf("deploymentPlanner", len(deploymentPlanners),
		each(deploymentPlanners, func(name string) planner { return planner{name} })), nil
}

// allows applies a size filter: a fixed value must be at least as large, and a range must hold it.
func (o *serviceOffering) allows(filter, fixed *int, name string) bool {
	if filter == nil || fixed != nil {
		return filter == nil || *fixed >= *filter
	}
	lowest, err := strconv.Atoi(o.details["min"+name])
	highest, _ := strconv.Atoi(o.details["max"+name])
	return err != nil || lowest <= *filter && *filter <= highest
}
