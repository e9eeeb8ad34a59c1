package tree

var (
	white = Color{1, 1, 1, 1}
	black = Color{0, 0, 0, 1}
)

// The properties that the server itself reads or writes.
var (
	PropName = property("name", String("")).checked(checkName).computed()

	PropCFrame      = property("cframe", Identity)
	PropWorldCFrame = property("worldCframe", Identity).computed()
	PropPosition    = property("position", Vec3{}).between(-maxExtent, maxExtent).computed()
	PropSize        = property("size", Vec3{1, 1, 1}).between(0, maxExtent)
	propCollides    = property("collides", Bool(true))
	propCanTouch    = property("canTouch", Bool(true))

	PropCharacterOwner   = property("owner", String("")).readOnly()
	PropLeaderstatsOwner = property("owner", String("")).readOnly()
	PropWalkSpeed        = property("walkSpeed", Number(8)).between(0, 200)
	PropHealth           = property("health", Number(100)).atLeast(0)

	PropSpawnEnabled   = property("enabled", Bool(true))
	PropNeutral        = property("neutral", Bool(true))
	PropSpawnTeamColor = property("teamColor", white)
	PropTeamColor      = property("teamColor", white)
	PropAutoAssignable = property("autoAssignable", Bool(true))

	PropAccepts = property("accepts", String("")).checked(validAccepts)

	propEnabled      = property("enabled", Bool(true))
	propAdornee      = reference("adornee")
	propVisible      = property("visible", Bool(true))
	PropTextEditable = property("textEditable", Bool(true))
)

// Things in space.
var (
	AnyInstance = define("Instance", nil, PropName).internal()
	Folder      = define("Folder", AnyInstance)
	Spatial     = define("Spatial", AnyInstance, PropCFrame, PropWorldCFrame, PropPosition)
	Model       = define("Model", Spatial, reference("primaryPart"))
	Part        = define("Part", Spatial,
		PropSize,
		property("color", white),
		property("anchored", Bool(true)),
		fraction("transparency"),
		choice("shape", "block", "ball", "cylinder"), // only drawn: it touches and collides as a block
		propCollides,
		propCanTouch,
	)
	SpawnLocation = define("SpawnLocation", Part, PropSpawnEnabled, PropNeutral, PropSpawnTeamColor)
)

// Team is a side that players may be on.
var Team = define("Team", AnyInstance, PropTeamColor, PropAutoAssignable)

// What the server makes for each player.
var (
	Character   = define("Character", Model, PropCharacterOwner).internal()
	Humanoid    = define("Humanoid", AnyInstance, PropWalkSpeed, PropHealth, property("maxHealth", Number(100)).atLeast(0))
	Leaderstats = define("Leaderstats", AnyInstance, PropLeaderstatsOwner).internal()
	PlayerGui   = define("PlayerGui", AnyInstance).internal()
)

// Containers.
var (
	_ = define("ServerStorage", AnyInstance).serverOnly()
	_ = define("ServerScriptService", AnyInstance).serverOnly()
	_ = define("ReplicatedStorage", AnyInstance).inert()
	_ = define("StarterPack", AnyInstance).inert()
	_ = define("StarterCharacterScripts", AnyInstance).inert()
	_ = define("StarterGui", AnyInstance)
	_ = define("StarterPlayerScripts", AnyInstance)
)

// Holders of one value.
var (
	ValueBase = define("ValueBase", AnyInstance).internal()

	_ = define("BoolValue", ValueBase, property("value", Bool(false)))
	_ = define("NumberValue", ValueBase, property("value", Number(0)))
	_ = define("StringValue", ValueBase, property("value", String("")))
	_ = define("Vector3Value", ValueBase, property("value", Vec3{}))
	_ = define("ColorValue", ValueBase, property("value", white))
	_ = define("CFrameValue", ValueBase, property("value", Identity))
	_ = define("ObjectValue", ValueBase, reference("value"))
)

// Messages between the server and clients.
var (
	remoteBase     = define("RemoteBase", AnyInstance, PropAccepts).internal()
	Remote         = define("Remote", remoteBase)
	RemoteFunction = define("RemoteFunction", remoteBase)
)

// Interface.
var (
	guiLayer   = define("GuiLayer", AnyInstance, propEnabled, property("font", String(""))).internal()
	ScreenGui  = define("ScreenGui", guiLayer, property("displayOrder", Number(0)))
	SurfaceGui = define("SurfaceGui", guiLayer,
		propAdornee,
		choice("face", "front", "back", "left", "right", "top", "bottom"),
		property("pixelsPerMetre", Number(50)).atLeast(1),
		property("maxDistance", Number(64)).atLeast(0),
		property("alwaysOnTop", Bool(false)),
	)
	guiObject = define("GuiObject", AnyInstance,
		property("position", UDim2{}),
		property("size", UDim2{0, 100, 0, 100}),
		fraction("anchorX"),
		fraction("anchorY"),
		property("backgroundColor", white),
		fraction("backgroundTransparency"),
		property("cornerRadius", Number(0)).atLeast(0),
		property("borderSize", Number(0)).atLeast(0),
		property("borderColor", black),
		propVisible,
		property("zIndex", Number(0)),
		property("layoutOrder", Number(0)),
		choice("automaticSize", "none", "x", "y", "xy"),
		property("clipsDescendants", Bool(false)),
		property("absolutePosition", Vec3{}).readOnly(),
		property("absoluteSize", Vec3{}).readOnly(),
	).internal()
	textLabel = define("TextLabel", guiObject,
		property("text", String("")),
		property("textColor", Color{0.1, 0.1, 0.1, 1}),
		property("textSize", Number(9)).atLeast(1),
		fraction("textTransparency"),
		property("textWrapped", Bool(false)),
		property("textScaled", Bool(false)),
		property("textShadow", Bool(false)),
		property("richText", Bool(false)),
		choice("textXAlignment", "center", "left", "right"),
		choice("textYAlignment", "center", "top", "bottom"),
		property("font", String("")),
	)
	TextButton = define("TextButton", textLabel, property("autoButtonColor", Bool(true)))
	TextBox    = define("TextBox", textLabel,
		property("placeholderText", String("")),
		property("placeholderColor", Color{0.7, 0.7, 0.7, 1}),
		property("clearTextOnFocus", Bool(true)),
		property("multiLine", Bool(false)),
		PropTextEditable,
	)

	_ = define("Frame", guiObject)
	_ = define("UIListLayout", AnyInstance,
		property("padding", UDim2{}),
		choice("fillDirection", "vertical", "horizontal"),
		choice("horizontalAlignment", "left", "center", "right"),
		choice("verticalAlignment", "top", "center", "bottom"),
		choice("sortOrder", "layoutOrder", "name"),
		property("wraps", Bool(false)),
	)
	_ = define("UIPadding", AnyInstance,
		property("paddingTop", UDim2{}),
		property("paddingBottom", UDim2{}),
		property("paddingLeft", UDim2{}),
		property("paddingRight", UDim2{}),
	)
	_ = define("UICorner", AnyInstance, property("cornerRadius", UDim2{0, 8, 0, 8}))
)

func validAccepts(v Value) error {
	_, err := ParseAccepts(string(v.(String)))
	return err
}
