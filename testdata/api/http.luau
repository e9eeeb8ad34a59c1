print(http.jsonEncode({ b = { 1, 2.5, "é\n" }, a = true, [7] = {} }), http.jsonEncode(nil))
local decoded = http.jsonDecode('\u{FEFF} { "gone": null, "list": [1, null, 3], "face": "\\ud83d\\ude00" }')
print(decoded.gone, decoded.list[2], decoded.list[3], decoded.face, http.jsonDecode("null"))
print(http.jsonDecode(http.jsonEncode("\xff\0")) == "\xff\0")
print(pcall(http.jsonDecode, "{'a': 1}"))
print(pcall(http.jsonEncode, { bag = { 0 / 0 } }))

print(http.urlEncode("a b&c+d/é~"))
print(#http.generateGuid(), string.match(http.generateGuid(false), "^[%dA-F-]+$") ~= nil, http.generateGuid() ~= http.generateGuid())

print(pcall(http.get, ""))
print(http.jsonEncode(http.jsonDecode("[1, null, 3]")))
