// Instantiates much of the standard library, as an example of C++ for `.ci/guided`. It is compiled and never run.
#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <regex>
#include <sstream>
#include <unordered_map>
#include <variant>

using Field = std::variant<long, double, std::string>;

std::string report(const std::string &text, const std::function<Field(const std::string &)> &parse) {
  std::map<std::string, std::deque<Field>> columns;
  std::unordered_map<std::string, std::shared_ptr<std::vector<size_t>>> places;
  const std::regex pair(R"((\w+)=(\S+))");
  for (std::sregex_iterator match(text.begin(), text.end(), pair), end; match != end; ++match) {
    columns[match->str(1)].push_back(parse(match->str(2)));
    auto &list = places[match->str(2)];
    if (!list) list = std::make_shared<std::vector<size_t>>();
    list->push_back(match->position());
  }
  std::ostringstream out;
  for (auto &[name, fields] : columns) {
    std::stable_sort(fields.begin(), fields.end());
    for (const Field &field : fields) std::visit([&, &name = name](const auto &value) { out << name << value; }, field);
  }
  return out.str();
}
