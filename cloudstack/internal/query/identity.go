package query

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/vmihailenco/msgpack/v5"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Every type has the same identity: the one import ID that leads to this very object, whoever owns it. It is taken
// from the state on the way out, so the SDK never sees it, and state without one gains it at the next refresh.
var identitySchema = &tfprotov5.ResourceIdentitySchema{
	IdentityAttributes: []*tfprotov5.ResourceIdentitySchemaAttribute{
		{Name: "id", Type: tftypes.String, RequiredForImport: true, Description: "ID of the object."},
	},
}

// textIn returns a string attribute of an encoded object without decoding the others, or "".
func textIn(object *tfprotov5.DynamicValue, name string) (text string) {
	if object == nil {
		return ""
	}
	if found, _ := msgpack.NewDecoder(bytes.NewReader(object.MsgPack)).Query(name); len(found) > 0 {
		text, _ = found[0].(string)
	}
	return text
}

// identityOf returns the identity of the object in a state, or nil if there is none.
func (s *server) identityOf(typeName string, state *tfprotov5.DynamicValue) *tfprotov5.ResourceIdentityData {
	return encodeIdentity(textIn(state, cmp.Or(tf.Describe(s.resource(typeName)).Identity, "id")))
}

func encodeIdentity(id string) *tfprotov5.ResourceIdentityData {
	if id == "" {
		return nil
	}
	encoded, _ := msgpack.Marshal(map[string]string{"id": id}) // Strings can always be encoded.
	return &tfprotov5.ResourceIdentityData{IdentityData: &tfprotov5.DynamicValue{MsgPack: encoded}}
}

func (s *server) GetResourceIdentitySchemas(
	context.Context, *tfprotov5.GetResourceIdentitySchemasRequest,
) (*tfprotov5.GetResourceIdentitySchemasResponse, error) {
	schemas := map[string]*tfprotov5.ResourceIdentitySchema{}
	for _, name := range s.typeNames() {
		schemas[name] = identitySchema
	}
	return &tfprotov5.GetResourceIdentitySchemasResponse{IdentitySchemas: schemas}, nil
}

func (s *server) UpgradeResourceIdentity(
	_ context.Context, request *tfprotov5.UpgradeResourceIdentityRequest,
) (*tfprotov5.UpgradeResourceIdentityResponse, error) {
	identity, err := request.RawIdentity.UnmarshalWithOpts(identitySchema.ValueType(), tfprotov5.UnmarshalOpts{
		ValueFromJSONOpts: tftypes.ValueFromJSONOpts{IgnoreUndefinedAttributes: true},
	})
	if err != nil {
		return nil, err
	}
	encoded, err := tfprotov5.NewDynamicValue(identitySchema.ValueType(), identity)
	return &tfprotov5.UpgradeResourceIdentityResponse{
		UpgradedIdentity: &tfprotov5.ResourceIdentityData{IdentityData: &encoded},
	}, err
}

func (s *server) ImportResourceState(
	ctx context.Context, request *tfprotov5.ImportResourceStateRequest,
) (*tfprotov5.ImportResourceStateResponse, error) {
	if request.Identity != nil && request.ID == "" {
		if request.ID = textIn(request.Identity.IdentityData, "id"); strings.TrimSpace(request.ID) == "" {
			return &tfprotov5.ImportResourceStateResponse{
				Diagnostics: failure("Cannot import", errors.New("the id in the identity is empty. Give it a value")),
			}, nil
		}
	}
	request.Identity = nil
	response, err := s.ProviderServer.ImportResourceState(ctx, request)
	if err != nil {
		return nil, err
	}
	for _, imported := range response.ImportedResources {
		// The CLI demands an identity here, though its attribute may be one that only the Read that follows fills.
		imported.Identity = cmp.Or(s.identityOf(request.TypeName, imported.State), encodeIdentity(request.ID))
	}
	return response, nil
}

func (s *server) ReadResource(
	ctx context.Context, request *tfprotov5.ReadResourceRequest,
) (*tfprotov5.ReadResourceResponse, error) {
	request.CurrentIdentity = nil
	response, err := s.ProviderServer.ReadResource(ctx, request)
	if err == nil {
		response.NewIdentity = s.identityOf(request.TypeName, response.NewState)
	}
	return response, err
}

func (s *server) PlanResourceChange(
	ctx context.Context, request *tfprotov5.PlanResourceChangeRequest,
) (*tfprotov5.PlanResourceChangeResponse, error) {
	request.PriorIdentity = nil
	response, err := s.ProviderServer.PlanResourceChange(ctx, request)
	if err == nil {
		response.PlannedIdentity = s.identityOf(request.TypeName, response.PlannedState)
	}
	return response, err
}

func (s *server) ApplyResourceChange(
	ctx context.Context, request *tfprotov5.ApplyResourceChangeRequest,
) (*tfprotov5.ApplyResourceChangeResponse, error) {
	request.PlannedIdentity = nil
	response, err := s.ProviderServer.ApplyResourceChange(ctx, request)
	if err == nil {
		response.NewIdentity = s.identityOf(request.TypeName, response.NewState)
	}
	return response, err
}
