package simulator

import (
	"cmp"
	"slices"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

const diskOfferingKind = "disk offering"

// qosDetails are the keys that belong to a disk and that only admins see.
var qosDetails = []string{"bandwidthLimitInMbps", "iopsLimit"}

type diskOfferingReply struct {
	ID string `json:"id"`
	offeringScopeFields
	Name             string  `json:"name"`
	State            string  `json:"state,omitempty"`
	DisplayText      string  `json:"displaytext"`
	DiskSize         int64   `json:"disksize"`
	Created          string  `json:"created"`
	IsCustomized     bool    `json:"iscustomized"`
	Tags             *string `json:"tags,omitempty"`
	StorageType      string  `json:"storagetype"`
	ProvisioningType string  `json:"provisioningtype"`
	diskQoS
	DisplayOffering bool              `json:"displayoffering"`
	StrictSize      bool              `json:"disksizestrictness"`
	Encrypt         bool              `json:"encrypt"`
	Details         map[string]string `json:"details,omitempty"`
	Policy          string            `json:"vspherestoragepolicy,omitempty"`
	HasAnnotations  bool              `json:"hasannotations"`
}

func (c *call) diskOfferingReply(d *diskOffering) diskOfferingReply {
	details := d.detailsFor(c)
	if !c.isAdmin() {
		for _, key := range qosDetails {
			delete(details, key)
		}
	}
	return diskOfferingReply{
		ID: d.ID, offeringScopeFields: d.scopeFields((*domain).storedPath), Name: d.name, State: d.stateFor(c),
		DisplayText: d.displayText, DiskSize: d.size, Created: date(d.Created), IsCustomized: d.customized,
		Tags:        d.tags,
		StorageType: d.storageType, ProvisioningType: d.provisioningType, diskQoS: d.diskQoS,
		DisplayOffering: !d.hidden, StrictSize: d.strictSize, Encrypt: d.encrypt, Details: details,
		Policy: c.showPolicy(&d.offering, details),
	}
}

func createDiskOffering(c *call, p struct {
	newOfferingParams
	diskParams
	DisplayText                             string  `param:",max=4096"`
	Tags                                    *string `param:",max=4096"`
	DiskSize                                *int64
	Customized, DiskSizeStrictness, Encrypt bool
	DisplayOffering                         *bool
	Details                                 paramMap
}) (reply, error) {
	switch {
	case !p.Customized && p.DiskSize == nil:
		return reply{}, invalid("Disksize is required for a non-customized disk offering")
	case p.Customized && p.DiskSize != nil:
		return reply{}, invalid("Disksize is not allowed for a customized disk offering")
	case valueOr(p.DiskSize, 1) <= 0:
		return reply{}, invalid("Please specify a disk size of at least 1 GB.")
	}
	common, err := p.newOfferingParams.build(c, diskOfferingKind, p.DisplayText, p.Tags)
	if err = cmp.Or(err, p.checkNames(c), c.checkBursts(p.diskRates)); err != nil {
		return reply{}, err
	}
	d, err := p.diskParams.build(c, valueOr(p.DiskSize, 0), p.Tags)
	if err != nil {
		return reply{}, err
	}
	d.offering, d.details = common, storedDetails(p.Details.Merged())
	d.customized, d.strictSize, d.encrypt, d.hidden = p.Customized, p.DiskSizeStrictness, p.Encrypt,
		!valueOr(p.DisplayOffering, true)
	d.policy = p.Policy
	if err := insert(c, d).saveDetails(); err != nil {
		return reply{}, err
	}
	return one("diskoffering", c.diskOfferingReply(d)), nil
}

// storedDetails cuts keys and values to their columns.
func storedDetails(sent map[string]string) map[string]string {
	details := make(map[string]string, len(sent))
	for key, value := range sent {
		details[truncate(key, engine.DefaultMaxLength)] = truncate(value, engine.DefaultMaxLength)
	}
	return details
}

func (d *diskOffering) checkExists() error {
	if d.Removed {
		return invalid("Unable to find disk offering by id %d", d.Num)
	}
	return nil
}

func updateDiskOffering(c *call, p struct {
	Offering *diskOffering `param:"id,required"`
	offeringChangeParams
	DisplayText     *string `param:",max=4096"`
	Tags, CacheMode *string
	DisplayOffering *bool
	diskRates
}) (reply, error) {
	d := p.Offering
	changed, err := p.changed(c, diskOfferingKind, d.offering, p.DisplayText)
	if err = cmp.Or(d.checkExists(), err, c.checkMayTag("update", diskOfferingKind, p.Tags)); err != nil {
		return reply{}, err
	}
	other := p.Tags != nil || p.SortKey != nil || p.DisplayOffering != nil || p.State != ""
	if !other && allBlank(p.Name, p.DisplayText, p.CacheMode) && !c.sentAnyRate() {
		d.zones, d.domains = changed.zones, changed.domains
		return one("diskoffering", c.diskOfferingReply(d)), nil
	}
	if err := cmp.Or(d.checkPoolTags(c, p.Tags), c.checkBursts(p.diskRates),
		c.checkCacheMode(p.CacheMode)); err != nil {
		return reply{}, err
	}
	if !d.merge(p.diskRates) && !other && cmp.Or(p.Name, p.DisplayText, p.CacheMode) == nil {
		return reply{}, failure(codeInternal, "Failed to update disk offering")
	}
	d.offering, d.tags = changed, updatedTags(d.tags, p.Tags)
	d.hidden, d.CacheMode = !valueOr(p.DisplayOffering, !d.hidden), strings.ToLower(valueOr(p.CacheMode, d.CacheMode))
	return one("diskoffering", c.diskOfferingReply(d)), nil
}

func deleteDiskOffering(c *call, p struct {
	Offering *diskOffering `param:"id,required"`
}) (reply, error) {
	if err := cmp.Or(p.Offering.checkExists(),
		c.checkOfferingReach("delete", diskOfferingKind, p.Offering.domains)); err != nil {
		return reply{}, err
	}
	p.Offering.inactive = true
	return success, nil
}

func listDiskOfferings(c *call, p struct {
	ID *diskOffering
	offeringListParams
	Encrypt     *bool
	StorageType string `param:",added=4.19"`
}) (reply, error) {
	// A lone domainid overrides every filter but the state.
	byDomain := p.Domain != nil && p.Account == nil
	p.IsRecursive = p.IsRecursive && !byDomain
	matches, err := p.filter(c, diskOfferingKind)
	if err != nil {
		return reply{}, err
	}
	var rows []*diskOffering
	if byDomain {
		inState, _ := p.stateFilter()
		rows = where(c, func(d *diskOffering) bool {
			return inState(&d.offering) && slices.Contains(d.domains, p.Domain)
		})
	} else {
		storageType := strings.ToLower(p.StorageType)
		anyStorage := storageType != "local" && storageType != "shared"
		rows = narrow(c, p.ID, func(d *diskOffering) bool {
			return !d.computeOnly && matches(&d.offering) && equals(p.Encrypt, d.encrypt) &&
				(anyStorage || storageType == d.storageType)
		})
	}
	return page(c, "diskoffering", bySortKey(rows), c.diskOfferingReply), nil
}
