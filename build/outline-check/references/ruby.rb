def show(path, node, depth)
  return unless node.is_a?(RubyVM::AbstractSyntaxTree::Node)

  first, second = node.children
  name = { DEFN: -> { first }, DEFS: -> { second }, CLASS: -> { first.children.last }, MODULE: -> { first.children.last } }[node.type]
  puts [path, name.call, node.first_lineno, node.last_lineno, depth].join("\t") if name
  return unless %i[SCOPE BLOCK BEGIN CLASS MODULE SCLASS IF UNLESS].include?(node.type)

  # A module is a namespace, so what stands directly in it is still at the top level.
  node.children.each { |child| show(path, child, %i[CLASS SCLASS].include?(node.type) ? 1 : depth) }
end

ARGV.each do |path|
  show(path, RubyVM::AbstractSyntaxTree.parse_file(path), 0)
rescue SyntaxError
  next
end
