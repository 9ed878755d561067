-- Exercises what Lua asks of a C library: numbers as text, mathematics, non-local jumps, the heap,
-- files, commands and the calendar. Its output is the same on any correct system.

math.randomseed(42)
local records = {}
for index = 1, 20000 do
    records[index] = { key = math.random() * 10 ^ math.random(-8, 8), name = ("n%x"):format(index) }
end
table.sort(records, function(left, right) return left.key < right.key end)

local file = assert(io.open("records", "w+"))
for _, record in ipairs(records) do
    file:write(("%s %.17g\n"):format(record.name, record.key))
end
print(file:seek("end"), file:seek("set"))
local count = 0
for line in file:lines() do
    count = count + 1
    assert(tonumber(line:match(" (%S+)")) == records[count].key)
end
file:close()
print(count, assert(io.popen("cksum <records")):read("a"))

for _, name in ipairs({ "sin", "cos", "tan", "exp", "log", "sqrt", "atan", "floor" }) do
    print(name, ("%.13g %a"):format(math[name](12.5), 12.5))
end

local squares = coroutine.wrap(function()
    for number = 1, 1000 do
        coroutine.yield(select(2, pcall(error, number * number)))
    end
end)
local sum = 0
for _ = 1, 1000 do
    sum = sum + squares()
end
print(sum, (pcall(function() local function down() return 1 + down() end return down() end)))

print(os.date("!%c", 86400 * 365), os.rename("records", "renamed"), os.remove("renamed"))
print((io.open("renamed")), os.execute("exit 3"))
