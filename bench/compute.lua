-- Arithmetic, calls and table look-ups, with next to no allocation and no system call.
local rounds = tonumber(arg[1])
local composite = {}

local function count_primes(limit)
    local count = 0
    for number = 1, limit do composite[number] = false end
    for number = 2, limit do
        if not composite[number] then
            count = count + 1
            for multiple = number * number, limit, number do composite[multiple] = true end
        end
    end
    return count
end

local function fibonacci(n)
    return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2)
end

local total = 0
for _ = 1, rounds do total = total + count_primes(20000) + fibonacci(20) end
print(total)
