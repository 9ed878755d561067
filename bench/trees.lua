-- Builds and drops complete binary trees of many depths while one large tree stays alive.
-- Nearly all of the time goes to allocating and collecting small tables.
local deepest = tonumber(arg[1])

local function grow(depth)
    if depth == 0 then
        return {}
    end
    return { grow(depth - 1), grow(depth - 1) }
end

local function nodes(tree)
    return tree[1] and 1 + nodes(tree[1]) + nodes(tree[2]) or 1
end

print(nodes(grow(deepest + 1)))
local survivor = grow(deepest)
for depth = 4, deepest, 4 do
    local total = 0
    for _ = 1, 1 << (deepest - depth + 4) do
        total = total + nodes(grow(depth))
    end
    print(depth, total)
end
print(nodes(survivor))
