package api

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/google/uuid"

	"moudserver/runtime/api/options"
	"moudserver/runtime/codec"
	"moudserver/runtime/fetch"
	"moudserver/runtime/luau/vm"
	"moudserver/runtime/script"
)

var httpLibrary = vm.NewLibrary("http", map[string]vm.Value{
	"jsonEncode":   vm.NewFunc("jsonEncode", jsonEncode),
	"jsonDecode":   vm.NewFunc("jsonDecode", jsonDecode),
	"urlEncode":    vm.NewFunc("urlEncode", urlEncode),
	"generateGuid": vm.NewFunc("generateGuid", generateGUID),
	"get":          vm.NewFunc("get", httpGet),
	"post":         vm.NewFunc("post", httpPost),
	"request":      vm.NewFunc("request", httpRequest),
})

// jsonEncode sorts keys, so equal values give equal text.
func jsonEncode(t *vm.Thread) int {
	text, err := codec.EncodeForeign(t.CheckAny(1))
	script.Check(t, err)
	return t.Return(vm.String(string(text)))
}

// tableBytes is the memory that is set aside for each byte of JSON. Only a list of nearly empty tables takes more.
const tableBytes = 24

func jsonDecode(t *vm.Thread) int {
	text := t.CheckString(1)
	t.Reserve(len(text) * tableBytes)
	v, err := codec.DecodeForeign([]byte(text))
	if err != nil {
		t.Errorf("the text is not JSON: %v", err)
	}
	return t.Return(v)
}

func urlEncode(t *vm.Thread) int {
	text := t.CheckString(1)
	t.Reserve(3 * len(text))
	return t.Return(vm.String(strings.ReplaceAll(url.QueryEscape(text), "+", "%20")))
}

func generateGUID(t *vm.Thread) int {
	guid := strings.ToUpper(uuid.NewString())
	if t.OptBool(1, true) {
		guid = "{" + guid + "}"
	}
	return t.Return(vm.String(guid))
}

func httpGet(t *vm.Thread) int {
	return send(t, fetch.Request{URL: t.CheckString(1), Header: readHeaders(t, t.OptTable(2))})
}

func httpPost(t *vm.Thread) int {
	request := fetch.Request{Method: "POST", URL: t.CheckString(1), Body: t.CheckString(2), Header: readHeaders(t, t.OptTable(4))}
	if !t.Arg(3).IsNil() || request.Header.Get("Content-Type") == "" {
		request.Header.Set("Content-Type", t.OptString(3, "application/json"))
	}
	return send(t, request)
}

func httpRequest(t *vm.Thread) int {
	o := options.Read(t, 1, "url", "method", "headers", "body")
	return send(t, fetch.Request{
		Method: o.String("method", ""), URL: o.String("url", ""), Header: readHeaders(t, o.Table("headers")), Body: o.String("body", ""),
	})
}

func readHeaders(t *vm.Thread, table *vm.Table) http.Header {
	header := http.Header{}
	if table == nil {
		return header
	}
	for key, v := range table.All() {
		name, named := key.Str()
		text, ok := v.ToStr()
		if !named || !ok {
			t.Errorf("the header '%s' must have a string for its name and for its value", key)
		}
		header.Set(name, text)
	}
	return header
}

var httpClient = script.NewLocal(func(env *script.Env) *fetch.Client {
	client := fetch.New(env.Config.HTTP.Allow)
	context.AfterFunc(env.Context(), client.Close)
	return client
})

func send(t *vm.Thread, request fetch.Request) int {
	env := script.EnvOf(t)
	if !env.Config.Features.HTTPRequests {
		t.Errorf("http requests are off; set httpRequests = true under [features] in place.toml")
	}
	client, gate := httpClient.Of(env), env.DB.Gate()
	mark := gate.Mark()
	var response *fetch.Response
	script.Check(t, script.Await(t, func(ctx context.Context) (err error) {
		if err = gate.Wait(ctx, mark); err == nil {
			response, err = client.Do(ctx, request)
		}
		return err
	}))
	headers := vm.NewTable(0, len(response.Header))
	for name, values := range response.Header {
		headers.SetField(strings.ToLower(name), vm.String(strings.Join(values, ", ")))
	}
	result := vm.NewTable(0, 4)
	result.SetField("status", vm.Int(response.Status))
	result.SetField("ok", vm.Bool(response.Status/100 == 2))
	result.SetField("body", vm.String(response.Body))
	result.SetField("headers", headers.Value())
	return t.Return(result.Value())
}
