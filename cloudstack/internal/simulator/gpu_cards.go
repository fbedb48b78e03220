package simulator

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

var alphanumeric = regexp.MustCompile(`^[a-zA-Z0-9]+$`)

type cardReply struct {
	ID         string `json:"id"`
	DeviceID   string `json:"deviceid"`
	DeviceName string `json:"devicename"`
	Name       string `json:"name"`
	VendorName string `json:"vendorname"`
	VendorID   string `json:"vendorid"`
}

func (g *gpuCard) reply() cardReply {
	return cardReply{g.ID, g.deviceID, g.deviceName, g.name, g.vendorName, g.vendorID}
}

func (g *gpuCard) String() string {
	return fmt.Sprintf(
		`GPUCard {"deviceId":%q,"deviceName":%q,"id":%d,"name":%q,"uuid":%q,"vendorId":%q,"vendorName":%q}`,
		g.deviceID, g.deviceName, g.Num, g.name, g.ID, g.vendorID, g.vendorName)
}

func (g *gpuCard) checkExists() error {
	if g != nil && g.Removed {
		return invalid("GPU card with ID %d not found", g.Num)
	}
	return nil
}

func notBlank(label, value string) error {
	if strings.TrimSpace(value) == "" {
		return invalid("%s cannot be blank", label)
	}
	return nil
}

func checkPCIID(label, value string) error {
	if !alphanumeric.MatchString(value) {
		return cmp.Or(notBlank(label, value), invalid("%s must be alphanumeric and in hexadecimal format", label))
	}
	return nil
}

// fitsColumn is the database's refusal of a text that is too long. The verb is "persist" or "update".
func fitsColumn(verb, column, value string, length int) error {
	if truncate(value, length) != value {
		return internal("Unable to %s on DB, due to: Data truncation: Data too long for column '%s' at row 1", verb,
			column)
	}
	return nil
}

// unsignedColumn is the database's refusal of a negative number.
func unsignedColumn(verb, column string, value *int64) error {
	if valueOr(value, 0) < 0 {
		return internal("Unable to %s on DB, due to: Data truncation: Out of range value for column '%s' at row 1",
			verb, column)
	}
	return nil
}

func createGpuCard(c *call, p struct {
	DeviceID, DeviceName, Name, VendorName, VendorID string `param:",required"`
	VideoRAM                                         *int64
}) (reply, error) {
	if err := cmp.Or(
		checkPCIID("Device ID", p.DeviceID), notBlank("Device name", p.DeviceName), notBlank("Display name", p.Name),
		notBlank("Vendor name", p.VendorName), checkPCIID("Vendor ID", p.VendorID),
		fitsColumn("persist", "device_id", p.DeviceID, 4), fitsColumn("persist", "vendor_id", p.VendorID, 4),
	); err != nil {
		return reply{}, err
	}
	if c.findCard(p.VendorID, p.DeviceID) != nil {
		return reply{}, invalid("GPU card with vendor ID %s and device ID %s already exists", p.VendorID, p.DeviceID)
	}
	card := insert(c, &gpuCard{name: p.Name, vendorID: p.VendorID, vendorName: p.VendorName, deviceID: p.DeviceID,
		deviceName: p.DeviceName})
	// There is no transaction: if the profile is refused, the card stays.
	if err := unsignedColumn("persist", "video_ram", p.VideoRAM); err != nil {
		return reply{}, err
	}
	c.addPassthroughProfile(card, p.VideoRAM)
	return one("gpucard", card.reply()), nil
}

func updateGpuCard(_ *call, p struct {
	Card                         *gpuCard `param:"id,required"`
	Name, VendorName, DeviceName *string
}) (reply, error) {
	if err := p.Card.checkExists(); err != nil {
		return reply{}, err
	}
	assign(&p.Card.name, p.Name)
	assign(&p.Card.vendorName, p.VendorName)
	assign(&p.Card.deviceName, p.DeviceName)
	return one("gpucard", p.Card.reply()), nil
}

func deleteGpuCard(c *call, p struct {
	Card *gpuCard `param:"id,required"`
}) (reply, error) {
	if err := p.Card.checkExists(); err != nil {
		return reply{}, err
	}
	if c.cardHasDevices(p.Card) {
		return reply{}, invalid("Cannot delete GPU card %s as it is in use by one or more GPU devices", p.Card)
	}
	if err := c.eraseProfiles(where(c, func(v *vgpuProfile) bool { return v.card == p.Card })...); err != nil {
		return reply{}, err
	}
	erase(c, p.Card)
	return success, nil
}

func (s *Server) cardHasDevices(card *gpuCard) bool {
	return first(s, func(d *gpuDevice) bool { return d.card == card }) != nil
}

func listGpuCards(c *call, p struct {
	ID                                                  *gpuCard
	VendorID, VendorName, DeviceID, DeviceName, Keyword *string
	ActiveOnly                                          bool
}) (reply, error) {
	if p.Keyword != nil {
		return reply{},
			engine.SyntaxError(fmt.Sprintf(")  ORDER BY gpu_card.id ASC  LIMIT %d, %d", c.Paging.Offset, c.Paging.Size))
	}
	rows := narrow(c, p.ID, func(g *gpuCard) bool {
		return nameIs(p.VendorID, g.vendorID) && nameIs(p.VendorName, g.vendorName) && nameIs(p.DeviceID, g.deviceID) &&
			nameIs(p.DeviceName, g.deviceName) && (!p.ActiveOnly || c.cardHasDevices(g))
	})
	return page(c, "gpucard", rows, (*gpuCard).reply), nil
}
