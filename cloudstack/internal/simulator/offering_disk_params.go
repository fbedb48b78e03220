package simulator

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// diskParams describe a disk, for a disk offering or for the hidden one of a service offering.
type diskParams struct {
	StorageType, ProvisioningType, CacheMode *string
	CustomizedIOPS                           *bool
	MinIOPS, MaxIOPS                         *int64
	SnapshotReserve                          *int           `param:"hypervisorsnapshotreserve"`
	Policy                                   *storagePolicy `param:"storagepolicy,since"`
	diskRates
}

// checkNames checks the parameters that name one of a few choices. They are checked even where they are then ignored.
func (p diskParams) checkNames(c *call) error {
	storageType := valueOr(p.StorageType, "shared")
	switch {
	case !strings.EqualFold(storageType, "shared") && !strings.EqualFold(storageType, "local"):
		return invalid("Invalid storage type %s specified, valid types are: 'local' and 'shared'", storageType)
	case p.Policy != nil && p.Policy.Removed:
		return invalid("Please specify a valid vSphere storage policy id")
	case !slices.Contains([]string{"thin", "sparse", "fat"}, valueOr(p.ProvisioningType, "thin")):
		return failure(codeInternal, "Code is not implemented")
	}
	return c.checkCacheMode(p.CacheMode)
}

func (s *Server) checkCacheMode(mode *string) error {
	modes := []string{"none", "writeback", "writethrough"}
	if s.AtLeast("4.22") {
		modes = append(modes, "hypervisor_default")
	}
	if mode != nil && !slices.Contains(modes, strings.ToLower(*mode)) {
		return invalid("Invalid cache mode (%s). Please specify one of the following valid cache mode parameters: %s.",
			*mode, strings.Join(modes, ", "))
	}
	return nil
}

// build returns a disk offering that is not stored yet.
func (p diskParams) build(c *call, size int64, tags *string) (*diskOffering, error) {
	d := &diskOffering{
		size:             size,
		storageType:      strings.ToLower(valueOr(p.StorageType, "shared")),
		provisioningType: valueOr(p.ProvisioningType, "thin"),
		diskQoS: diskQoS{
			CustomizedIOPS: p.CustomizedIOPS, SnapshotReserve: p.SnapshotReserve,
			CacheMode: strings.ToLower(valueOr(p.CacheMode, "")),
		},
	}
	d.merge(p.diskRates)
	if err := checkCleanable(tags); err != nil {
		return nil, err
	}
	if err := narrowColumns("persist", valueOr(tags, "")); err != nil {
		return nil, err
	}
	if tags != nil {
		d.tags = new(cleanTags(*tags))
	}
	if largest := c.settingInt("storage.max.volume.size"); size > largest {
		return nil, invalid("The maximum size for a disk is %d GB.", largest)
	}
	if valueOr(p.SnapshotReserve, 0) < 0 {
		return nil, invalid("If provided, Hypervisor Snapshot Reserve must be greater than or equal to 0.")
	}
	if valueOr(p.CustomizedIOPS, true) {
		return d, nil
	}
	d.MinIOPS, d.MaxIOPS = new(valueOr(p.MinIOPS, 0)), new(valueOr(p.MaxIOPS, 0))
	if cmp.Or(p.MinIOPS, p.MaxIOPS) != nil && *d.MinIOPS <= 0 {
		return nil, invalid("The min IOPS must be greater than 0.")
	}
	if *d.MinIOPS > *d.MaxIOPS {
		return nil, invalid("The min IOPS must be less than or equal to the max IOPS.")
	}
	return d, nil
}

func (r *diskRates) fields() []*int64 {
	return []*int64{
		&r.BytesReadRate, &r.BytesReadRateMax, &r.BytesReadRateMaxLength,
		&r.BytesWriteRate, &r.BytesWriteRateMax, &r.BytesWriteRateMaxLength,
		&r.IOPSReadRate, &r.IOPSReadRateMax, &r.IOPSReadRateMaxLength,
		&r.IOPSWriteRate, &r.IOPSWriteRateMax, &r.IOPSWriteRateMaxLength,
	}
}

// merge takes over the rates above 0, and reports whether there was one.
func (r *diskRates) merge(sent diskRates) (some bool) {
	into := r.fields()
	for i, rate := range sent.fields() {
		if *rate > 0 {
			*into[i], some = *rate, true
		}
	}
	return some
}

// rateLabels name the groups of three in fields.
var rateLabels = []string{"Bytes Read", "Bytes Write", "IOPS Read", "IOPS Write"}

func rateParam(label string) string {
	return strings.ToLower(strings.ReplaceAll(label, " ", "")) + "rate"
}

// checkBursts refuses a burst rate below the base rate of the same request.
func (c *call) checkBursts(sent diskRates) error {
	rates := sent.fields()
	for i, label := range rateLabels {
		base, burst := *rates[3*i], *rates[3*i+1]
		if name := rateParam(label); c.Params[name] != "" && c.Params[name+"max"] != "" && burst < base {
			return invalid("%[1]s rate (%[2]d) cannot be greater than %[1]s maximum rate (%[3]d)", label, base, burst)
		}
	}
	return nil
}

func (c *call) sentAnyRate() bool {
	return slices.ContainsFunc(rateLabels, func(label string) bool {
		name := rateParam(label)
		return c.Params[name]+c.Params[name+"max"]+c.Params[name+"maxlength"] != ""
	})
}

// checkCleanable has the server's fault of tripping over tags that are nothing but commas.
func checkCleanable(tags *string) error {
	if !allBlank(tags) && strings.Trim(*tags, ",") == "" {
		return failure(codeInternal, "start -1, end 0, length 0")
	}
	return nil
}

// narrowColumns is the database's refusal of a character of four bytes in tags or details. The verb is "persist" or
// "update".
func narrowColumns(verb string, texts ...string) error {
	if strings.ContainsFunc(strings.Join(texts, ""), func(r rune) bool { return utf8.RuneLen(r) > 3 }) {
		return internal("Unable to %s on DB, due to: Conversion from collation utf8mb4_0900_ai_ci into "+
			"utf8mb3_general_ci impossible for parameter", verb)
	}
	return nil
}

// saveDetails is the last step of a create. If the details are refused, the offering stays, without them and without
// what the server keeps among them.
func (o *offering) saveDetails() error {
	err := narrowColumns("persist", slices.AppendSeq(slices.Collect(maps.Keys(o.details)), maps.Values(o.details))...)
	if err != nil {
		o.details, o.zones, o.domains, o.policy = nil, nil, nil, nil
	}
	return err
}

// cleanTags drops trailing commas and trims each tag.
func cleanTags(tags string) string {
	return joined(strings.Split(strings.TrimRight(tags, ","), ","), strings.TrimSpace)
}

// updatedTags returns what an update leaves of host or storage tags. Blank ones clear the field.
func updatedTags(current, sent *string) *string {
	switch {
	case sent == nil:
		return current
	case allBlank(sent):
		return nil
	}
	return new(cleanTags(*sent))
}
