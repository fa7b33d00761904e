echo $HOME `id`
