-- Starts aslcheck's language server in Neovim 0.7 or later. Copy this file to ~/.config/nvim/plugin/.

---@type integer|nil
local client

vim.api.nvim_create_autocmd({ "BufRead", "BufNewFile" }, {
  pattern = "*.asl",
  ---@param event { buf: integer }
  callback = function(event)
    vim.bo[event.buf].filetype = "asl"
    client = client or (vim.lsp.start or vim.lsp.start_client)({ name = "aslcheck", cmd = { "aslcheck", "lsp" } })
    vim.lsp.buf_attach_client(event.buf, client)
    vim.bo[event.buf].omnifunc = "v:lua.vim.lsp.omnifunc"
    vim.keymap.set("n", "K", vim.lsp.buf.hover, { buffer = event.buf })
    vim.keymap.set("n", "gd", vim.lsp.buf.definition, { buffer = event.buf })
    vim.keymap.set("n", "gq", vim.lsp.buf.format or vim.lsp.buf.formatting, { buffer = event.buf })
  end,
})
