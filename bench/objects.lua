-- Uses each kind of Lua object: tables, strings, closures, coroutines, userdata and compiled chunks.

local function tree(depth)
    return depth == 0 and {} or { tree(depth - 1), tree(depth - 1) }
end
local function size(node)
    return 1 + (node[1] and size(node[1]) + size(node[2]) or 0)
end
local nodes = 0
for _ = 1, 8 do
    nodes = nodes + size(tree(10))
end
print(nodes)

local words, counts = {}, {}
for index = 1, 8000 do
    words[index] = ("%x"):format(index * 7919 % 1009):rep(2)
end
table.sort(words)
for word in table.concat(words, " "):gsub("a+", string.upper):gmatch("%w+") do
    counts[word] = (counts[word] or 0) + 1
end
print(#words, counts["11"], counts["AA"])

local sum = 0
for round = 1, 200 do
    local chunk = load(("local n = ... return function(m) return n * m + %d end"):format(round))
    local counter = coroutine.wrap(function()
        for step = 1, 20 do
            coroutine.yield(load(string.dump(chunk))(step)(3), pcall(error, { step }))
        end
    end)
    for _ = 1, 20 do
        sum = sum + counter()
    end
end
print(sum)

local composite, primes = {}, 0
for number = 2, 200000 do
    if not composite[number] then
        primes = primes + 1
        for multiple = number * number, 200000, number do
            composite[multiple] = true
        end
    end
end
print(primes)

local finalized = false
setmetatable({}, { __gc = function() finalized = true end })
collectgarbage("generational")
collectgarbage()
local file = assert(io.tmpfile())
file:write(("text"):rep(1000)):seek("set")
print(finalized, #file:read("a"), file:close())
