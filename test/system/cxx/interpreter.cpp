/*
 * The program of Listing 1 in "HA2lloc: Hardware-Assisted Secure Allocator": two objects of a class
 * with a buffer, driven by one-letter commands. `interpreter TEXT COMMANDS`: n makes an object, l
 * loads the text into it, f calls its method, and d deletes it. Capitals mean the second object.
 *
 * It has the listing's overflow and its use after free. It also has a third fault of the listing's:
 * the base class has no virtual destructor, so `delete` is told the wrong size.
 */
#include <cctype>
#include <cstdio>
#include <cstring>

class Base
{
  public:
    virtual void clear() = 0;
    virtual void load(const char *text) = 0;
};

class Derived : public Base
{
  public:
    void clear() override
    {
        buffer[0] = '\0';
    }

    void load(const char *text) override
    {
        std::strcpy(buffer, text);
    }

  private:
    char buffer[128];
};

int main(int, char **arguments)
{
    Base *objects[2] = {};
    for (const char *command = arguments[2]; *command != '\0'; command++) {
        Base *&object = objects[std::isupper(*command) != 0];
        switch (std::tolower(*command)) {
        case 'n':
            object = object != nullptr ? object : new Derived;
            break;
        case 'l':
            object->load(arguments[1]);
            break;
        case 'f':
            object->clear();
            break;
        default:
            delete object;
        }
    }
    std::puts("finished");
}
