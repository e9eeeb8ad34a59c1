-- Tables with a few names act like any others, however they are made and reached.
local function show(t)
	local parts = {}
	for key, value in t do
		table.insert(parts, `{key}={value}`)
	end
	table.sort(parts)
	return table.concat(parts, " ")
end

local function try(...)
	local _, message = pcall(...)
	print((string.gsub(message, "^.*luau:", "")))
end

-- One read and one write, on tables that hold the name in different places or not at all.
local function swap(t, value)
	local old = t.x
	t.x = value
	return old
end
local large = {}
for i = 1, 100 do
	large["k" .. i] = i
end
large.x = "large"
for _, t in { { x = 1, y = 2 }, { y = 2, x = 3 }, { y = 4 }, {}, { x = nil, y = 5 }, { 1, 2, x = 6 }, { [true] = 1, x = 7 }, large } do
	print(swap(t, false), swap(t, nil), swap(t, 8), t.x, t[("x"):lower()], rawget(t, "x"))
end
print(show({ a = 1, b = 2, a = 3, ["b"] = nil, c = 4 }))

-- Growing past any size, with names that come and go.
local grown = { first = 1 }
for i = 1, 80 do
	grown["k" .. i] = i
	grown["k" .. i - 1] = nil
	assert(grown.first == 1 and grown["k" .. i] == i and grown["k" .. i - 1] == nil)
end
print(show(grown))

-- Walks see changes and removals, also after the table has had to grow.
for _, extra in { 0, 3, 100 } do
	local t, seen = { a = 1, b = 1, c = 1 }, 0
	for key, value in t do
		if #key == 1 and seen == 0 then
			for i = 1, extra do
				t["k" .. i] = 0
			end
			t.a, t.b, t.c = 2, 2, 2
			seen += 1
		elseif #key == 1 then
			assert(value == 2)
		end
	end
	print(t.a, t.k3)
end
local emptied = { 1, a = 1, b = 2, c = 3 }
for key in next, emptied do
	emptied[key] = nil
end
print(next(emptied), pcall(next, { a = 1 }, "b"))
local cleared = { a = 1, b = 2 }
local copy = table.clone(cleared)
table.clear(cleared)
cleared.b = 3
print(show(cleared), show(copy))

-- A removed name is absent to metamethods too.
local log = {}
local proxy = setmetatable({ x = 1 }, {
	__index = function(_, key)
		return "no " .. key
	end,
	__newindex = function(_, key, value)
		table.insert(log, `{key}={value}`)
	end,
})
print(swap(proxy, 2), swap(proxy, nil), swap(proxy, 3), proxy[1], table.concat(log))
try(swap, table.freeze({ x = 1 }), 2)

-- Methods follow changes to the object, its class and the class's own parent.
local Base = {}
Base.__index = Base
function Base:name(...)
	return "base", ...
end
local Derived = setmetatable({}, Base)
Derived.__index = Derived
local object = setmetatable({ hp = 1 }, Derived)
local function name()
	print(object:name(1), object:name(select(1, 2, 3)))
end
name()
function Derived:name()
	return "derived"
end
name()
function object:name()
	return "own"
end
name()
object.name, Derived.name = nil, nil
name()
Base.__index = nil
try(name)

-- Operators reach metamethods, or fail, whichever side the record is on.
local plain = { x = 1 }
local number = setmetatable({ x = 1 }, {
	__add = function(a, b)
		return typeof(a) .. "+" .. typeof(b)
	end,
	__call = function(self, ...)
		return self.x, select("#", ...), ...
	end,
})
print(plain + number, 1 + number, number + plain, number(nil, 2, nil))
for _, fail in
	{
		function() return plain + 1 end,
		function() return -plain end,
		function() return 2 * number end,
		function() return plain < number end,
		function() return 1 <= plain end,
		function() return plain(1) end,
		function() return plain.y.z end,
		function() plain.y.z = 1 end,
		function() return plain:missing() end,
		function() return plain.x:missing() end,
	}
do
	try(fail)
end

-- A callable table recurses as deep as a function does.
local countdown = setmetatable({}, {
	__call = function(self, n)
		return if n == 0 then 0 else 1 + self(n - 1)
	end,
})
print(pcall(countdown, 19_000))

-- An order's metamethod may itself be a callable table.
local always = setmetatable({}, { __call = function() return true end })
local ordered = { __lt = always, __le = always }
local low, high = setmetatable({}, ordered), setmetatable({}, ordered)
print(low < high, high <= low)
